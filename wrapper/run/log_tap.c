#include "run/log_tap.h"

#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

static bool open_terminal(LogTap *tap)
{
	struct termios modes;
	tap->reader = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC | O_NONBLOCK);
	if (tap->reader < 0 || grantpt(tap->reader) || unlockpt(tap->reader))
		return false;
	tap->path = g_strdup(ptsname(tap->reader));
	tap->writer = tap->path ? open(tap->path, O_WRONLY | O_NOCTTY | O_CLOEXEC) : -1;
	if (tap->writer < 0 || tcgetattr(tap->writer, &modes))
		return false;
	cfmakeraw(&modes);
	return tcsetattr(tap->writer, TCSANOW, &modes) == 0;
}

static bool open_pipe(LogTap *tap, const char *folder)
{
	tap->path = g_build_filename(folder, "log", NULL);
	if (mkfifo(tap->path, 0600) == 0)
		tap->reader = open(tap->path, O_RDWR | O_CLOEXEC | O_NONBLOCK);
	return tap->reader >= 0;
}

static void clear(LogTap *tap)
{
	if (tap->reader >= 0)
		close(tap->reader);
	if (tap->writer >= 0)
		close(tap->writer);
	g_free(tap->path);
	*tap = (LogTap){NULL, -1, -1};
}

LogTap *log_tap_new(const char *folder)
{
	/* LLVM buffers all but a terminal, and a run that fails exits with its error unwritten. */
	LogTap tap = {NULL, -1, -1};
	if (open_terminal(&tap))
		return g_memdup2(&tap, sizeof tap);

	clear(&tap);
	if (open_pipe(&tap, folder))
		return g_memdup2(&tap, sizeof tap);
	clear(&tap);
	return NULL;
}

void log_tap_free(LogTap *tap)
{
	clear(tap);
	g_free(tap);
}
