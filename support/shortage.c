#include "support/shortage.h"

#include <errno.h>
#include <glib.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "support/files.h"

static const int crash_signals[] = {SIGSEGV, SIGABRT};
static struct sigaction earlier_actions[G_N_ELEMENTS(crash_signals)];

static _Noreturn void give_up(void)
{
	static const char message[] = "boltguard: out of memory\n";
	write_all(STDERR_FILENO, message, sizeof message - 1);
	_exit(STATUS_CANNOT_WORK);
}

void shortage_check(void)
{
	if (errno == ENOMEM)
		give_up();
}

/* Libraries abort, or follow the null pointer. The fault comes again when this returns. */
static void on_crash(int number)
{
	shortage_check();
	for (size_t i = 0; i < G_N_ELEMENTS(crash_signals); i++)
		if (crash_signals[i] == number)
			sigaction(number, &earlier_actions[i], NULL);
}

static void on_glib_error(const char *domain, GLogLevelFlags level, const char *message,
			  gpointer data)
{
	if (!message || strstr(message, "failed to allocate"))
		give_up();
	g_log_default_handler(domain, level, message, data);
}

void shortage_install(void)
{
	g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, on_glib_error, NULL);
	for (size_t i = 0; i < G_N_ELEMENTS(crash_signals); i++)
		sigaction(crash_signals[i], &(struct sigaction){.sa_handler = on_crash},
			  &earlier_actions[i]);
}
