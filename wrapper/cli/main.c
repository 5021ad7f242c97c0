#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/help.h"
#include "cli/options.h"
#include "process/signals.h"
#include "support/error.h"
#include "support/files.h"

/* If one of the three is closed, the next file that we open would take its place. */
static void fill_standard_descriptors(void)
{
	int fd;
	while ((fd = open("/dev/null", O_RDWR)) >= 0 && fd <= STDERR_FILENO)
		continue;
	if (fd >= 0)
		close(fd);
}

static bool is_one_of(const char *word, const char *a, const char *b)
{
	return g_strcmp0(word, a) == 0 || g_strcmp0(word, b) == 0;
}

static int print_help(const char *topic, GError **error)
{
	g_autofree char *text = help_text(topic);
	bool printed = text ? file_write("-", text, error)
			    : fail(error, "there is no help on '%s'; try `boltguard help`", topic);
	return printed ? 0 : STATUS_CANNOT_WORK;
}

static int run_own_command(Strings *words, const Settings *settings, const char *own_name,
			   GError **error)
{
	const char *first = words->pdata[0], *second = first ? words->pdata[1] : NULL;
	if (!first) {
		fail(error, "nothing to do: give BOLT's arguments, or see `boltguard help`");
		return STATUS_CANNOT_WORK;
	}
	if (g_str_equal(first, "help") || (!second && is_one_of(first, "--help", "-h")))
		return print_help(second, error);
	if (g_str_equal(first, "version"))
		return file_write("-", "boltguard " BOLTGUARD_VERSION "\n", error)
			       ? 0
			       : STATUS_CANNOT_WORK;
	for (Mode mode = MODE_INSPECT; mode <= MODE_EXPLAIN; mode++) {
		if (!g_str_equal(first, mode_id(mode)))
			continue;
		if (is_one_of(second, "--help", "-h"))
			return print_help(NULL, error);
		g_ptr_array_remove_index(words, 0);
		return command_run(mode, words, settings, own_name, error);
	}
	return command_run(MODE_DROP_IN, words, settings, own_name, error);
}

static int run(const char *own_name, char **arguments, GError **error)
{
	Settings settings = {0};
	g_autoptr(Strings) words = options_take(arguments, &settings, error);
	if (!words)
		return STATUS_CANNOT_WORK;
	g_autofree char *name = g_path_get_basename(own_name);
	if (g_str_has_prefix(name, "llvm-bolt"))
		return command_run(MODE_DROP_IN, words, &settings, own_name, error);
	return run_own_command(words, &settings, own_name, error);
}

int main(int argc, char **argv)
{
	g_autoptr(GError) error = NULL;
	fill_standard_descriptors();
	signals_install();
	int status = run(argc ? argv[0] : "boltguard", argv + (argc > 0), &error);

	int interruption = signals_interrupted();
	if (interruption && error) {
		say("interrupted by SIG%s; the output is as it was", sigabbrev_np(interruption));
	} else if (error) {
		say("%s", error->message);
	}
	if (interruption) { /* make and shells want to see a death by the signal. */
		signal(interruption, SIG_DFL);
		raise(interruption);
	}
	return status;
}
