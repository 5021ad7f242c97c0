#include "cli/outputs.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "report/bundle.h"
#include "report/ci_report.h"
#include "report/json_report.h"
#include "report/text_report.h"
#include "support/error.h"
#include "support/files.h"

static char *expand(const Result *result, const char *pattern)
{
	const Command *command = result->command;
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

static bool check_path(const Result *result, const char *option, const char *pattern,
		       GError **error)
{
	if (!pattern || g_str_equal(pattern, "-"))
		return true;
	g_autofree char *path = expand(result, pattern);
	Destination destination = destination_of(path);
	bool is_file = destination.kind == DESTINATION_FILE;
	bool usable = destination.kind != DESTINATION_UNUSABLE &&
		      (!is_file || access(destination.folder, W_OK) == 0);
	destination_clear(&destination);
	if (!usable)
		return fail(error,
			    "--guard-%s: cannot write %s: it needs a folder that exists and is "
			    "writable",
			    option, path);

	const Command *command = result->command;
	for (guint i = 0; is_file && command && i < command->arguments->len; i++) {
		const Argument *argument = command->arguments->pdata[i];
		bool names_file =
			argument_is_main_file(command, argument) || (argument->traits & READS_FILE);
		if (names_file && argument->value && is_same_place(path, argument->value))
			return fail(error, "--guard-%s would overwrite %s; choose another name",
				    option, argument->value);
	}
	return true;
}

bool outputs_check(const Result *result, GError **error)
{
	const Settings *settings = result->settings;
	if (g_strcmp0(settings->bundle, "-") == 0)
		return fail(error, "--guard-bundle takes the name of a file, such as bug.tar.gz");
	return check_path(result, "report", settings->report, error) &&
	       check_path(result, "junit", settings->junit, error) &&
	       check_path(result, "bundle", settings->bundle, error);
}

bool outputs_write_bundle(const Result *result, GError **error)
{
	if (!result->settings->bundle || !result->faults->len)
		return true;
	g_autofree char *path = expand(result, result->settings->bundle);
	if (!bundle_write(result, path, error))
		return false;
	say("wrote %s. It contains your %s: make sure that you may share it", path,
	    result->command->is_bolt ? "binary" : "input files");
	return true;
}

/* A reader that has gone away does not change the result. */
static void print(int fd, char *text)
{
	g_autofree char *owned = text;
	write_all(fd, owned, strlen(owned));
}

static void tell_github(const Result *result, int fd)
{
	const char *summary_path = g_getenv("GITHUB_STEP_SUMMARY");
	bool has_news =
		result->mode == MODE_CHECK || (result->mode == MODE_DROP_IN && result->faults->len);
	if (!has_news || g_strcmp0(g_getenv("GITHUB_ACTIONS"), "true") != 0)
		return;
	print(fd, github_annotations(result));
	int summary = summary_path
			      ? open(summary_path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666)
			      : -1;
	if (summary >= 0) {
		print(summary, github_summary(result));
		close(summary);
	}
}

static bool write_report(const Result *result, const char *pattern, char *(*render)(const Result *),
			 GError **error)
{
	if (!pattern)
		return true;
	g_autofree char *path = expand(result, pattern);
	g_autofree char *text = render(result);
	return file_write(path, text, error);
}

bool outputs_write(const Result *result, GError **error)
{
	const Settings *settings = result->settings;
	bool to_stderr =
		settings_take_stdout(settings) || result->mode == MODE_DROP_IN || result->mistake;
	print(to_stderr ? STDERR_FILENO : STDOUT_FILENO, text_report(result));
	tell_github(result, to_stderr ? STDERR_FILENO : STDOUT_FILENO);
	return write_report(result, settings->report, json_report, error) &&
	       write_report(result, settings->junit, junit_report, error);
}
