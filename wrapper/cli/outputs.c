#include "cli/outputs.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "bolt/function_names.h"
#include "report/bundle.h"
#include "report/ci_report.h"
#include "report/json_report.h"
#include "report/text_report.h"
#include "support/console.h"
#include "support/error.h"
#include "support/files.h"

char *outputs_expand(const Command *command, const char *pattern)
{
	const char *named = !command ? NULL : command->output ? command->output : command->input;
	g_autofree char *base = g_path_get_basename(named ? named : "log");
	return text_replace(pattern, "%o", base);
}

static bool is_same_place(const char *a, const char *b)
{
	g_autofree char *first = g_canonicalize_filename(a, NULL);
	g_autofree char *second = g_canonicalize_filename(b, NULL);
	return file_is_same(a, b) || g_str_equal(first, second);
}

static Strings *files_named(const Command *command, const Strings *words)
{
	Strings *files = strings_new();
	if (!command)
		strings_add_all(files, words);
	for (guint i = 0; command && i < command->arguments->len; i++) {
		const Argument *argument = command->arguments->pdata[i];
		if (argument->value &&
		    (argument_is_main_file(command, argument) || (argument->traits & READS_FILE)))
			strings_add(files, argument->value);
	}
	return files;
}

static bool check_path(const Command *command, const Strings *files, const char *option,
		       const char *pattern, GError **error)
{
	if (!pattern || g_str_equal(pattern, "-"))
		return true;
	g_autofree char *path = outputs_expand(command, pattern);
	Destination destination = destination_of(path);
	bool is_file = destination.kind == DESTINATION_FILE;
	bool usable = destination.kind != DESTINATION_UNUSABLE &&
		      (!is_file || destination.is_mount || access(destination.folder, W_OK) == 0);
	destination_clear(&destination);
	if (!usable)
		return fail(error,
			    "--guard-%s: cannot write %s: it needs a folder that exists and is "
			    "writable",
			    option, path);

	for (guint i = 0; is_file && i < files->len; i++)
		if (is_same_place(path, files->pdata[i]))
			return fail(error, "--guard-%s would overwrite %s; choose another name",
				    option, (const char *)files->pdata[i]);
	return true;
}

bool outputs_check(const Settings *settings, const Command *command, const Strings *words,
		   GError **error)
{
	if (g_strcmp0(settings->bundle, "-") == 0)
		return fail(error, "--guard-bundle takes the name of a file, such as bug.tar.gz");
	g_autoptr(Strings) files = files_named(command, words);
	if (settings->repair) /* A run that fails would leave no repair in it. */
		g_ptr_array_add(files, outputs_expand(command, settings->repair));
	return check_path(command, files, "report", settings->report, error) &&
	       check_path(command, files, "junit", settings->junit, error) &&
	       check_path(command, files, "bundle", settings->bundle, error);
}

bool outputs_write_bundle(const Outcome *outcome, GError **error)
{
	if (!outcome->reproducer)
		return true;
	g_autofree char *path = outputs_expand(outcome->command, outcome->settings->bundle);
	if (!bundle_write(outcome, path, error))
		return false;
	const Strings *functions = outcome->reproducer->remains.origins;
	g_autofree char *names = functions ? functions_readable(functions) : NULL;
	if (!names)
		say("wrote %s. It contains your %s: make sure that you may share it", path,
		    outcome->command->tool->inputs_noun);
	else
		say_wrapped("wrote %s. It holds %s%s; its report.md lists all that is left of your "
			    "program",
			    path, *names ? "the code of " : "none of your code", names);
	return true;
}

/* A reader that has gone away does not change the outcome. */
static void print(int fd, char *text)
{
	g_autofree char *owned = text;
	write_all(fd, owned, strlen(owned));
}

static void tell_github(const Outcome *outcome, int fd)
{
	const char *summary_path = g_getenv("GITHUB_STEP_SUMMARY");
	bool has_news = outcome->mode == MODE_CHECK || outcome->mode == MODE_VERIFY ||
			(outcome->mode == MODE_DROP_IN && outcome->faults->len);
	if (!has_news || g_strcmp0(g_getenv("GITHUB_ACTIONS"), "true") != 0)
		return;
	print(fd, github_annotations(outcome));
	int summary = summary_path
			      ? open(summary_path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666)
			      : -1;
	if (summary >= 0) {
		print(summary, github_summary(outcome));
		close(summary);
	}
}

static bool write_report(const Outcome *outcome, const char *pattern,
			 char *(*render)(const Outcome *), GError **error)
{
	if (!pattern)
		return true;
	g_autofree char *path = outputs_expand(outcome->command, pattern);
	g_autofree char *text = render(outcome);
	return file_write(path, text, error);
}

void outputs_print(const Outcome *outcome)
{
	bool to_stderr = settings_take_stdout(outcome->settings) || outcome->mode == MODE_DROP_IN ||
			 outcome->mistake || outcome->error;
	print(to_stderr ? STDERR_FILENO : STDOUT_FILENO, text_report(outcome));
	if (!outcome->error)
		tell_github(outcome, to_stderr ? STDERR_FILENO : STDOUT_FILENO);
}

bool outputs_write_reports(const Outcome *outcome, GError **error)
{
	return write_report(outcome, outcome->settings->report, json_report, error) &&
	       write_report(outcome, outcome->settings->junit, junit_report, error);
}
