#include "trial/passthrough.h"

#include <string.h>
#include <unistd.h>

#include "support/files.h"

void passthrough_init(Passthrough *passthrough, bool stdout_is_taken, const char *private_path,
		      const char *public_path)
{
	*passthrough =
		(Passthrough){{stdout_is_taken ? STDERR_FILENO : STDOUT_FILENO, STDERR_FILENO},
			      private_path,
			      public_path,
			      {g_string_new(NULL), g_string_new(NULL)}};
}

bool passthrough_needs_two_pipes(const Passthrough *passthrough)
{
	return passthrough->fds[STREAM_OUT] != passthrough->fds[STREAM_ERR] &&
	       !file_is_same("/proc/self/fd/1", "/proc/self/fd/2");
}

/* LLVM's crash report writes the path a byte at a time, so its start may be all that is here. */
static size_t unfinished_path(const Passthrough *passthrough, const char *at, const char *end)
{
	size_t length = passthrough->private_path
				? MIN(strlen(passthrough->private_path), (size_t)(end - at))
				: 0;
	while (length && memcmp(end - length, passthrough->private_path, length) != 0)
		length--;
	return length;
}

/* A reader that has gone away does not fail the build, so errors are ignored. */
static void release(Passthrough *passthrough, Stream stream, bool is_last)
{
	GString *held = passthrough->held[stream];
	const char *at = held->str, *end = at + held->len, *path = NULL;
	while (passthrough->private_path &&
	       (path = memmem(at, (size_t)(end - at), passthrough->private_path,
			      strlen(passthrough->private_path)))) {
		write_all(passthrough->fds[stream], at, (size_t)(path - at));
		write_all(passthrough->fds[stream], passthrough->public_path,
			  strlen(passthrough->public_path));
		at = path + strlen(passthrough->private_path);
	}
	end -= is_last ? 0 : unfinished_path(passthrough, at, end);
	write_all(passthrough->fds[stream], at, (size_t)(end - at));
	g_string_erase(held, 0, end - held->str);
}

void passthrough_write(Passthrough *passthrough, const Log *log, Stream stream, const char *bytes,
		       size_t size)
{
	if (flood_reason(&log->flood))
		return;
	g_string_append_len(passthrough->held[stream], bytes, (gssize)size);
	if (!flood_is_rising(&log->flood))
		release(passthrough, stream, false);
}

/* The whole lines that came before the flood, and a little of it. */
static void cut_flood(GString *held, const char *repeated)
{
	enum { FLOOD_SHOWN = 200 };
	const char *start =
		repeated ? memmem(held->str, held->len, repeated, strlen(repeated)) : NULL;
	size_t kept = start ? (size_t)(start - held->str) + strlen(repeated) : FLOOD_SHOWN;
	g_string_truncate(held, MIN(held->len, kept));
	g_string_append(held, "\n");
}

void passthrough_finish(Passthrough *passthrough, const Log *log)
{
	for (Stream stream = 0; stream < STREAM_COUNT; stream++) {
		if (flood_reason(&log->flood) && passthrough->held[stream]->len)
			cut_flood(passthrough->held[stream], log->last_line);
		release(passthrough, stream, true);
		g_string_free(passthrough->held[stream], TRUE);
		passthrough->held[stream] = NULL;
	}
}
