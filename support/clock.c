#include "support/clock.h"

#include <glib.h>
#include <signal.h>
#include <stdbool.h>

/* A blocked SIGCONT still resumes the process, and then waits here to be collected. */
static bool was_resumed(void)
{
	sigset_t resume;
	sigemptyset(&resume);
	sigaddset(&resume, SIGCONT);
	return sigtimedwait(&resume, NULL, &(struct timespec){0}) == SIGCONT;
}

double now_seconds(void)
{
	static gint64 last, stopped;
	gint64 now = g_get_monotonic_time();
	if (was_resumed() && last) {
		now = g_get_monotonic_time();
		stopped += now - last;
	}
	last = now;
	return (double)(now - stopped) / G_USEC_PER_SEC;
}
