#include "process/jobserver.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/files.h"
#include "support/text.h"

struct Jobserver {
	int fd;
	GString *tokens; /* Make wants back the very bytes that it gave. */
};

static char *pipe_path(const char *address)
{
	if (g_str_has_prefix(address, "fifo:"))
		return g_strdup(address + strlen("fifo:"));
	char *comma = NULL;
	int reading = (int)strtol(address, &comma, 10);
	int writing = *comma == ',' ? (int)strtol(comma + 1, NULL, 10) : -1;
	/* If make closed the pipe, its numbers may have gone to files of ours. */
	if (fcntl(reading, F_GETFD) != 0 || fcntl(writing, F_GETFD) != 0)
		return NULL;
	g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", reading);
	g_autofree char *other_end = g_strdup_printf("/proc/self/fd/%d", writing);
	return file_is_same(path, other_end) ? g_steal_pointer(&path) : NULL;
}

Jobserver *jobserver_connect(const char *makeflags)
{
	g_autofree char *address =
		makeflags ? text_capture(makeflags, ".*--jobserver-(?:auth|fds)=(\\S+)") : NULL;
	if (!address)
		return NULL;
	struct stat status;
	g_autofree char *path = pipe_path(address);
	Jobserver *jobserver = g_new0(Jobserver, 1);
	jobserver->tokens = g_string_new(NULL);
	/* Opened anew, so that O_NONBLOCK does not reach make's own descriptor. */
	jobserver->fd = path && stat(path, &status) == 0 && S_ISFIFO(status.st_mode)
				? open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC)
				: -1;
	return jobserver;
}

void jobserver_free(Jobserver *jobserver)
{
	jobserver_hold(jobserver, 0);
	if (jobserver->fd >= 0)
		close(jobserver->fd);
	g_string_free(jobserver->tokens, TRUE);
	g_free(jobserver);
}

unsigned jobserver_hold(Jobserver *jobserver, unsigned wanted)
{
	GString *tokens = jobserver->tokens;
	char token;
	while (jobserver->fd >= 0 && tokens->len < wanted && read(jobserver->fd, &token, 1) == 1)
		g_string_append_c(tokens, token);
	if (tokens->len > wanted &&
	    write_all(jobserver->fd, tokens->str + wanted, tokens->len - wanted))
		g_string_truncate(tokens, wanted);
	return (unsigned)tokens->len;
}
