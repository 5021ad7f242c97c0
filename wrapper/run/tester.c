#include "run/tester.h"

#include <string.h>
#include <unistd.h>

#include "support/error.h"
#include "support/files.h"

#define INPUT_LIMIT_SECONDS 3600.0
#define SHORTEST_LIMIT_SECONDS 10.0
#define SLOWDOWN_ALLOWED 10.0

#define CALIBRATING "running --guard-test on the input"
#define TIMING "running --guard-bench"

/* Set for the test: a boltguard that sees it was started by one. */
#define TESTING_VARIABLE "BOLTGUARD_TESTING"

bool tester_is_above(void)
{
	return g_getenv(TESTING_VARIABLE) != NULL;
}

bool test_is_usable(const char *test, GError **error)
{
	if (!strstr(test, "{}"))
		return fail(error,
			    "--guard-test has no {}, so it would never see BOLT's output; write "
			    "{} in place of the binary's name, as in './check {}'");
	/* Not run without its test instead: it would publish what the outer one may yet refuse. */
	return !tester_is_above() ||
	       fail(error, "--guard-test starts the build again, which would never end; make it "
			   "test {} without building, or set BOLTGUARD_TEST= inside it");
}

/* `{}` becomes one word for sh, also where the user has put it inside quotes. */
static char *fill_in(const char *test, const char *path)
{
	g_autofree char *quoted = g_shell_quote(path);
	GString *command = g_string_new(NULL);
	char quote[2] = "";
	for (const char *at = test; *at; at++) {
		if (g_str_has_prefix(at, "{}")) {
			g_string_append_printf(command, "%s%s%s", quote, quoted, quote);
			at++;
			continue;
		}
		if (*at == '\\' && at[1] && *quote != '\'')
			g_string_append_c(command, *at++);
		else if (*at == *quote)
			*quote = '\0';
		else if (!*quote && (*at == '\'' || *at == '"'))
			*quote = *at;
		g_string_append_c(command, *at);
	}
	return g_string_free(command, FALSE);
}

static bool is_plain(const char *path)
{
	g_autofree char *word = shell_word(path);
	return g_str_equal(word, path);
}

static TestRun *prepare(Tester *tester, const Session *session, GError **error)
{
	g_autoptr(TestRun) run = g_new0(TestRun, 1);
	run->folder = test_site_temporary(&tester->site, session, error);
	if (!run->folder)
		return NULL;
	run->spec = (ChildSpec){.program = "/bin/sh",
				.argv = run->argv,
				.timeout = tester->limit_seconds,
				.activity = "running --guard-test on BOLT's output"};
	run->output = g_string_new(NULL);
	run->spec.environment = g_environ_setenv(g_get_environ(), "TMPDIR", run->folder, TRUE);
	run->spec.environment =
		g_environ_setenv(run->spec.environment, TESTING_VARIABLE, "1", TRUE);
	return g_steal_pointer(&run);
}

static void aim(TestRun *run, const char *test, const char *path)
{
	run->argv[0] = "sh";
	run->argv[1] = "-c";
	/* A path that needs no quotes is right in any context, such as "$(... {})". */
	run->argv[2] = is_plain(path) ? text_replace(test, "{}", path) : fill_in(test, path);
}

TestRun *test_run_new(Tester *tester, const Session *session, const char *binary, GError **error)
{
	g_autoptr(TestRun) run = prepare(tester, session, error);
	if (run)
		run->copy = test_site_copy_path(&tester->site, session, &run->copy_folder, error);
	if (!run || !run->copy)
		return NULL;
	aim(run, tester->is_timing ? session->settings->bench : session->settings->test, run->copy);
	return file_copy(binary, run->copy, error) ? g_steal_pointer(&run) : NULL;
}

void test_run_free(TestRun *run)
{
	if (run->copy)
		unlink(run->copy);
	if (run->folder)
		remove_tree(run->folder);
	if (run->copy_folder)
		remove_tree(run->copy_folder);
	g_free(run->folder);
	g_free(run->copy_folder);
	g_free(run->copy);
	g_free(run->argv[2]);
	if (run->output)
		g_string_free(run->output, TRUE);
	g_strfreev(run->spec.environment);
	g_free(run);
}

static char *describe_ending(const ChildExit *exit)
{
	if (exit->ending == ENDED_TIMEOUT)
		return g_strdup("does not end in time");
	if (exit->ending == ENDED_SIGNAL)
		return g_strdup_printf("dies of signal %d", exit->code);
	return exit->ending == ENDED_EXIT ? g_strdup_printf("fails (exit status %d)", exit->code)
					  : g_strdup("cannot be run");
}

Failure *test_failure(const ChildExit *exit, const char *output)
{
	if (child_succeeded(exit))
		return NULL;
	g_autofree char *ending = describe_ending(exit);
	g_autofree char *message = g_strdup_printf("the test %s on the output", ending);
	Failure *failure = failure_of_output("test", message);
	failure->by_test = true;
	failure->by_accident = exit->ending == ENDED_TIMEOUT || child_was_killed(exit);
	text_set(&failure->test_output, output);
	return failure;
}

/* Takes the run, which may be NULL. Returns what the test printed. */
static GString *run_to_end(TestRun *taken, const Session *session, const char *activity,
			   ChildExit *exit, GError **error)
{
	g_autoptr(TestRun) run = taken;
	if (!run)
		return NULL;
	run->spec.activity = activity;
	return supervisor_run(session->supervisor, &run->spec, TEST_OUTPUT_KEPT, exit, error);
}

static GString *try_placements(Tester *tester, const Session *session, ChildExit *exit,
			       GError **error)
{
	GString *output = NULL;
	for (Placement placement = 0; placement < PLACE_COUNT; placement++) {
		if (!test_site_move(&tester->site, session, placement))
			continue;
		if (output)
			g_string_free(output, TRUE);
		output = run_to_end(test_run_new(tester, session, session->command->input, error),
				    session, tester->is_timing ? TIMING : CALIBRATING, exit, error);
		if (!output || child_succeeded(exit) || exit->ending == ENDED_TIMEOUT)
			break;
	}
	return output;
}

static bool passes_in_place(Tester *tester, const Session *session)
{
	ChildExit exit = {0};
	g_autofree char *input = g_canonicalize_filename(session->command->input, NULL);
	TestRun *run = prepare(tester, session, NULL);
	if (run)
		aim(run, session->settings->test, input);
	g_autoptr(GString) output = run_to_end(run, session, CALIBRATING, &exit, NULL);
	return output && child_succeeded(&exit);
}

/* For a test that failed on every copy of the input. Returns false. */
static bool refuse(Tester *tester, const Session *session, const ChildExit *exit,
		   const char *output, GError **error)
{
	const char *input = session->command->input;
	if (exit->ending == ENDED_TIMEOUT)
		return fail(error,
			    "--guard-test does not end within %g s on the input %s itself; mend "
			    "the test, or raise --guard-test-timeout",
			    tester->limit_seconds, input);

	g_autofree char *ending = describe_ending(exit);
	g_autoptr(Strings) lines = text_last_lines(output, TEST_LINES_SHOWN);
	g_autofree char *last = strings_join(lines, " | ");
	const char *lead = *last ? ". It ended with: " : "";
	if (passes_in_place(tester, session))
		return fail(error,
			    "--guard-test passes on the input %s but %s on every copy of it, so it "
			    "cannot judge BOLT's output; %s%s%s",
			    input, ending,
			    folder_lets_programs_run(session->workspace->root)
				    ? "make it work wherever {} stands"
				    : "the output's folder is mounted noexec, so choose another",
			    lead, last);
	return fail(error,
		    "--guard-test %s on the input %s itself, so it cannot judge BOLT's output; "
		    "mend the test%s%s",
		    ending, input, lead, last);
}

bool tester_calibrate(Tester *tester, const Session *session, GError **error)
{
	const Settings *settings = session->settings;
	if (tester->calibrated)
		return true;
	double given = settings->test_timeout;
	tester->limit_seconds = given		    ? given
				: settings->timeout ? MAX(settings->timeout, SHORTEST_LIMIT_SECONDS)
						    : INPUT_LIMIT_SECONDS;

	ChildExit exit = {0};
	g_autoptr(GString) output = try_placements(tester, session, &exit, error);
	if (!output)
		return false;
	if (!child_succeeded(&exit))
		return refuse(tester, session, &exit, output->str, error);

	if (!given)
		tester->limit_seconds =
			MAX(SHORTEST_LIMIT_SECONDS, SLOWDOWN_ALLOWED * exit.seconds);
	tester->calibrated = true;
	return true;
}

static bool has_succeeded(const ChildExit *exit, const char *output, const char *binary,
			  GError **error)
{
	if (child_succeeded(exit))
		return true;
	g_autofree char *ending = describe_ending(exit);
	g_autoptr(Strings) lines = text_last_lines(output, TEST_LINES_SHOWN);
	g_autofree char *last = strings_join(lines, " | ");
	return fail(error, "it %s on %s%s%s", ending, binary, *last ? ". It ended with: " : "",
		    last);
}

bool tester_prepare_timing(Tester *tester, const Session *session, GError **error)
{
	double given = session->settings->test_timeout;
	tester->limit_seconds = given ? given : INPUT_LIMIT_SECONDS;
	ChildExit exit = {0};
	g_autoptr(GString) output = try_placements(tester, session, &exit, error);
	if (!given)
		tester->limit_seconds =
			MAX(SHORTEST_LIMIT_SECONDS, SLOWDOWN_ALLOWED * exit.seconds);
	return output && has_succeeded(&exit, output->str, session->command->input, error);
}

bool tester_time(Tester *tester, const Session *session, const char *binary, double *seconds,
		 GError **error)
{
	ChildExit exit = {0};
	g_autoptr(GString) output = run_to_end(test_run_new(tester, session, binary, error),
					       session, TIMING, &exit, error);
	*seconds = exit.seconds;
	return output && has_succeeded(&exit, output->str, binary, error);
}
