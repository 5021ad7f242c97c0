#include "run/passthrough.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "support/files.h"

struct Passthrough {
	PassthroughSpec spec;
	int fds[STREAM_COUNT]; /* -1 for a stream that goes nowhere. */
	bool has_opened_log;
	GString *held[STREAM_COUNT]; /* Repeats that may turn out to be a flood. */
};

Passthrough *passthrough_new(const PassthroughSpec *spec)
{
	Passthrough passthrough = {.spec = *spec, .fds = {-1, -1, -1}};
	if (spec->shows_output) {
		passthrough.fds[STREAM_OUT] = spec->stdout_is_taken ? STDERR_FILENO : STDOUT_FILENO;
		passthrough.fds[STREAM_ERR] = STDERR_FILENO;
	}
	for (Stream stream = 0; stream < STREAM_COUNT; stream++)
		passthrough.held[stream] = g_string_new(NULL);
	return g_memdup2(&passthrough, sizeof passthrough);
}

bool passthrough_needs_two_pipes(const Passthrough *passthrough)
{
	return passthrough->fds[STREAM_OUT] != passthrough->fds[STREAM_ERR] &&
	       !file_is_same("/proc/self/fd/1", "/proc/self/fd/2");
}

/* Only when BOLT has: one that refuses its command line leaves the file alone. */
static void open_log(Passthrough *passthrough)
{
	const char *path = passthrough->spec.log_file;
	bool is_out = g_str_equal(path, "-") || file_is_same(path, "/proc/self/fd/1");
	bool is_err = file_is_same(path, "/proc/self/fd/2");
	passthrough->has_opened_log = true;
	passthrough->fds[STREAM_LOG] =
		is_out || is_err
			? fcntl(passthrough->fds[is_out ? STREAM_OUT : STREAM_ERR], F_DUPFD_CLOEXEC,
				0)
			: open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOCTTY, 0666);
}

/* LLVM's crash report writes a path a byte at a time, so its start may be all that is here. */
static size_t unfinished_path(const Strings *paths, const char *at, const char *end)
{
	size_t longest = 0;
	for (guint i = 0; i < paths->len; i++) {
		size_t length = MIN(strlen(paths->pdata[i]), (size_t)(end - at));
		while (length && memcmp(end - length, paths->pdata[i], length) != 0)
			length--;
		longest = MAX(longest, length);
	}
	return longest;
}

/* Where the first of the paths occurs, or NULL. */
static const char *find_path(const Strings *paths, const char *at, const char *end, guint *which)
{
	const char *first = NULL;
	for (guint i = 0; i < paths->len; i++) {
		const char *found =
			memmem(at, (size_t)(end - at), paths->pdata[i], strlen(paths->pdata[i]));
		if (found && (!first || found < first)) {
			first = found;
			*which = i;
		}
	}
	return first;
}

/* A reader that has gone away does not fail the build, so errors are ignored. */
static void release(Passthrough *passthrough, Stream stream, bool is_last)
{
	const PassthroughSpec *spec = &passthrough->spec;
	GString *held = passthrough->held[stream];
	const char *at = held->str, *end = at + held->len, *path = NULL;
	int fd = passthrough->fds[stream];
	for (guint which = 0; (path = find_path(spec->private_paths, at, end, &which));) {
		const char *shown = spec->public_paths->pdata[which];
		write_all(fd, at, (size_t)(path - at));
		write_all(fd, shown, strlen(shown));
		at = path + strlen(spec->private_paths->pdata[which]);
	}

	end -= is_last ? 0 : unfinished_path(spec->private_paths, at, end);
	write_all(fd, at, (size_t)(end - at));
	g_string_erase(held, 0, end - held->str);
}

void passthrough_write(Passthrough *passthrough, const Log *log, Stream stream, const char *bytes,
		       size_t size)
{
	if (stream == STREAM_LOG && !passthrough->has_opened_log)
		open_log(passthrough);
	if (flood_reason(&log->flood) || passthrough->fds[stream] < 0)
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
	}
	if (passthrough->fds[STREAM_LOG] >= 0)
		close(passthrough->fds[STREAM_LOG]);
	g_free(passthrough);
}
