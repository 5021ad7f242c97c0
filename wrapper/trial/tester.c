#include "trial/tester.h"

#include <string.h>
#include <unistd.h>

#include "support/error.h"
#include "support/files.h"

#define INPUT_LIMIT_SECONDS 3600.0
#define SHORTEST_LIMIT_SECONDS 10.0
#define SLOWDOWN_ALLOWED 10.0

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

static TestRun *prepare(const Session *session, double limit, GError **error)
{
	g_autoptr(TestRun) run = g_new0(TestRun, 1);
	run->folder = workspace_folder(session->workspace, error);
	if (!run->folder)
		return NULL;
	run->spec = (ChildSpec){.program = "/bin/sh",
				.argv = run->argv,
				.timeout = limit,
				.activity = "running --guard-test on BOLT's output"};
	run->output = g_string_new(NULL);
	run->spec.environment = g_environ_setenv(g_get_environ(), "TMPDIR", run->folder, TRUE);
	return g_steal_pointer(&run);
}

static void aim(TestRun *run, const char *test, const char *path)
{
	run->argv[0] = "sh";
	run->argv[1] = "-c";
	/* A path that needs no quotes is right in any context, such as "$(... {})". */
	run->argv[2] = is_plain(path) ? text_replace(test, "{}", path) : fill_in(test, path);
}

TestRun *test_run_new(const Tester *tester, const Session *session, const char *binary,
		      GError **error)
{
	g_autoptr(TestRun) run = prepare(session, tester->limit_seconds, error);
	if (!run)
		return NULL;
	g_autofree char *name = tester->placement == PLACE_AS_INPUT
					? g_path_get_basename(session->command->input)
					: g_strdup(session->destination.name);
	g_autofree char *own_folder = g_build_filename(run->folder, "candidate", NULL);
	g_mkdir_with_parents(own_folder, 0700);
	run->copy = tester->placement == PLACE_BESIDE_OUTPUT
			    ? workspace_sibling(session->workspace)
			    : g_build_filename(own_folder, name, NULL);
	aim(run, session->settings->test, run->copy);
	return file_copy(binary, run->copy, error) ? g_steal_pointer(&run) : NULL;
}

void test_run_free(TestRun *run)
{
	if (run->copy)
		unlink(run->copy);
	if (run->folder)
		remove_tree(run->folder);
	g_free(run->folder);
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

/* Tries each placement, and at last the input where it stands. Returns what the test printed. */
static GString *try_on_input(Tester *tester, const Session *session, ChildExit *exit,
			     GError **error)
{
	for (Placement place = 0;; place++) {
		bool in_place = place == PLACE_COUNT;
		tester->placement = in_place ? PLACE_BESIDE_OUTPUT : place;
		g_autoptr(TestRun) run =
			in_place ? prepare(session, tester->limit_seconds, error)
				 : test_run_new(tester, session, session->command->input, error);
		if (!run)
			return NULL;
		if (in_place) {
			g_autofree char *input =
				g_canonicalize_filename(session->command->input, NULL);
			aim(run, session->settings->test, input);
		}
		run->spec.activity = "running --guard-test on the input";
		g_autoptr(GString) output = supervisor_run(session->supervisor, &run->spec,
							   TEST_OUTPUT_KEPT, exit, error);
		if (!output || in_place || child_succeeded(exit) || exit->ending == ENDED_TIMEOUT)
			return g_steal_pointer(&output);
	}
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
	ChildExit exit;
	g_autoptr(GString) output = try_on_input(tester, session, &exit, error);
	if (!output)
		return false;
	if (exit.ending == ENDED_TIMEOUT)
		return fail(error,
			    "--guard-test does not end within %g s on the input %s itself; mend "
			    "the test, or raise --guard-test-timeout",
			    tester->limit_seconds, session->command->input);
	if (!child_succeeded(&exit)) {
		g_autofree char *ending = describe_ending(&exit);
		g_autoptr(Strings) lines = text_last_lines(output->str, TEST_LINES_SHOWN);
		g_autofree char *last = strings_join(lines, " | ");
		return fail(error,
			    "--guard-test %s on the input %s itself, so it cannot judge BOLT's "
			    "output; mend the test%s%s",
			    ending, session->command->input, *last ? ". It ended with: " : "",
			    last);
	}
	if (!given)
		tester->limit_seconds =
			MAX(SHORTEST_LIMIT_SECONDS, SLOWDOWN_ALLOWED * exit.seconds);
	tester->calibrated = true;
	return true;
}
