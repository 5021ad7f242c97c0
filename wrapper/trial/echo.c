#include "trial/echo.h"

#include <string.h>
#include <unistd.h>

#include "support/files.h"

void echo_init(Echo *echo, bool stdout_is_taken, const char *private_path, const char *public_path)
{
	*echo = (Echo){{stdout_is_taken ? STDERR_FILENO : STDOUT_FILENO, STDERR_FILENO},
		       private_path,
		       public_path,
		       {g_string_new(NULL), g_string_new(NULL)}};
}

bool echo_needs_two_pipes(const Echo *echo)
{
	return echo->fds[STREAM_OUT] != echo->fds[STREAM_ERR] &&
	       !file_is_same("/proc/self/fd/1", "/proc/self/fd/2");
}

/* LLVM's crash report writes the path a byte at a time, so its start may be all that is here. */
static size_t unfinished_path(const Echo *echo, const char *at, const char *end)
{
	size_t length =
		echo->private_path ? MIN(strlen(echo->private_path), (size_t)(end - at)) : 0;
	while (length && memcmp(end - length, echo->private_path, length) != 0)
		length--;
	return length;
}

/* A reader that has gone away does not fail the build, so errors are ignored. */
static void release(Echo *echo, Stream stream, bool is_last)
{
	GString *held = echo->held[stream];
	const char *at = held->str, *end = at + held->len, *path = NULL;
	while (echo->private_path && (path = memmem(at, (size_t)(end - at), echo->private_path,
						    strlen(echo->private_path)))) {
		write_all(echo->fds[stream], at, (size_t)(path - at));
		write_all(echo->fds[stream], echo->public_path, strlen(echo->public_path));
		at = path + strlen(echo->private_path);
	}
	end -= is_last ? 0 : unfinished_path(echo, at, end);
	write_all(echo->fds[stream], at, (size_t)(end - at));
	g_string_erase(held, 0, end - held->str);
}

void echo_write(Echo *echo, const Log *log, Stream stream, const char *bytes, size_t size)
{
	if (flood_reason(&log->flood))
		return;
	g_string_append_len(echo->held[stream], bytes, (gssize)size);
	if (!flood_is_rising(&log->flood))
		release(echo, stream, false);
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

void echo_finish(Echo *echo, const Log *log)
{
	for (Stream stream = 0; stream < STREAM_COUNT; stream++) {
		if (flood_reason(&log->flood) && echo->held[stream]->len)
			cut_flood(echo->held[stream], log->last_line);
		release(echo, stream, true);
		g_string_free(echo->held[stream], TRUE);
		echo->held[stream] = NULL;
	}
}
