#include "process/signals.h"

#include <glib.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/time.h>

enum { PATIENCE_MICROSECONDS = 200000 };

static const struct {
	int number;
	bool ends_us; /* Otherwise ignored, so that a write fails with an error to report. */
} handled[] = {{SIGINT, true},	{SIGTERM, true},  {SIGHUP, true},
	       {SIGQUIT, true}, {SIGPIPE, false}, {SIGXFSZ, false}};

static struct sigaction original[G_N_ELEMENTS(handled)];
static sigset_t original_mask;
static volatile sig_atomic_t interruption;

static void do_nothing(int number G_GNUC_UNUSED)
{
}

/* From now on a tick breaks every wait, so a reader that has stalled cannot keep us alive. */
static void note_interruption(int number)
{
	const struct timeval tick = {0, PATIENCE_MICROSECONDS};
	interruption = number;
	sigaction(SIGALRM, &(struct sigaction){.sa_handler = do_nothing}, NULL);
	setitimer(ITIMER_REAL, &(struct itimerval){tick, tick}, NULL);
}

void signals_install(void)
{
	sigset_t resume; /* For now_seconds(). */
	sigemptyset(&resume);
	sigaddset(&resume, SIGCONT);
	sigprocmask(SIG_BLOCK, &resume, &original_mask);

	for (size_t i = 0; i < G_N_ELEMENTS(handled); i++) {
		struct sigaction action = {.sa_handler = handled[i].ends_us ? note_interruption
									    : SIG_IGN};
		sigaction(handled[i].number, NULL, &original[i]);
		if (original[i].sa_handler != SIG_IGN) /* As under nohup. */
			sigaction(handled[i].number, &action, NULL);
	}
	signal(SIGCHLD, SIG_DFL); /* If it is ignored, exit statuses are thrown away. */
}

int signals_interrupted(void)
{
	return interruption;
}

void signals_restore(void)
{
	for (size_t i = 0; i < G_N_ELEMENTS(handled); i++)
		sigaction(handled[i].number, &original[i], NULL);
	sigprocmask(SIG_SETMASK, &original_mask, NULL);
}
