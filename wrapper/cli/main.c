#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "bolt/handover.h"
#include "cli/commands.h"
#include "cli/help.h"
#include "cli/options.h"
#include "process/signals.h"
#include "steps/steps.h"
#include "support/console.h"
#include "support/files.h"
#include "support/shortage.h"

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

static int print(const char *text)
{
	g_autoptr(GError) error = NULL;
	if (file_write("-", text, &error))
		return 0;
	say("%s", error->message);
	return STATUS_CANNOT_WORK;
}

static int print_help(const char *topic)
{
	g_autofree char *text = help_text(topic);
	if (text)
		return print(text);
	say("there is no help on '%s'; try `boltguard help`", topic);
	return STATUS_CANNOT_WORK;
}

/* Then `verify` is the name of a binary, as it was before the command existed. */
static bool names_an_output(const Strings *words)
{
	g_autoptr(Command) command = command_parse(words, &bolt_tool, NULL);
	return command && command->output;
}

static int run_own_command(CommandLine *line, Strings *words)
{
	const char *first = strings_at(words, 0), *second = strings_at(words, 1);
	if (!first && !line->usage_error) {
		say("nothing to do: give BOLT's arguments, or see `boltguard help`");
		return STATUS_CANNOT_WORK;
	}
	if (g_strcmp0(first, "help") == 0 || (!second && is_one_of(first, "--help", "-h")))
		return print_help(second);
	if (g_strcmp0(first, "version") == 0)
		return print("boltguard " BOLTGUARD_VERSION "\n");

	for (Mode mode = MODE_INSPECT; mode <= MODE_EXPLAIN; mode++)
		if (g_strcmp0(first, mode_id(mode)) == 0)
			line->mode = mode;
	if (line->mode == MODE_VERIFY && names_an_output(words))
		line->mode = MODE_DROP_IN;
	if (line->mode != MODE_DROP_IN && is_one_of(second, "--help", "-h"))
		return print_help(NULL);
	if (line->mode != MODE_DROP_IN)
		g_ptr_array_remove_index(words, 0);
	return command_run(line);
}

/* There is nothing to guard. */
static bool forward(const StepCall *step, int *status G_GNUC_UNUSED, GError **error)
{
	g_autoptr(Program) bolt = program_find_bolt(step->chosen_bolt, step->own_name, error);
	return bolt && program_become(bolt, step->own_name, step->words, error);
}

static int run_step(StepFunction *function, const CommandLine *line)
{
	g_autoptr(GError) error = NULL;
	int status = 0;
	if (function(&(StepCall){line->own_name, line->settings->bolt, line->words}, &status,
		     &error))
		return status;
	say("%s", error->message);
	return STATUS_CANNOT_WORK;
}

static int run(const char *own_name, char **arguments)
{
	Settings settings = {0};
	g_autoptr(GError) usage_error = NULL;
	g_autoptr(Strings) words = options_take(arguments, &settings, &usage_error);
	CommandLine line = {MODE_DROP_IN, words, &settings, own_name, usage_error};

	g_autofree char *name = g_path_get_basename(own_name);
	if (g_str_has_prefix(name, "merge-fdata"))
		return run_step(step_merge, &line);
	if (g_str_has_prefix(name, "perf2bolt"))
		return run_step(step_convert, &line);
	if (program_is_other_mode(name))
		return run_step(forward, &line);
	return g_str_has_prefix(name, bolt_tool.name) ? command_run(&line)
						      : run_own_command(&line, words);
}

int main(int argc, char **argv)
{
	fill_standard_descriptors();
	shortage_install();
	signals_install();
	int status = run(argc ? argv[0] : "boltguard", argv + (argc > 0));

	int interruption = signals_interrupted();
	if (interruption) { /* make and shells want to see a death by the signal. */
		signal(interruption, SIG_DFL);
		raise(interruption);
	}
	return status;
}
