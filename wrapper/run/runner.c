#include "run/runner.h"

#include "process/resources.h"
#include "support/error.h"

enum { LAUNCHED_JOBS = 8 };

static void start(Executor *executor, Trial *trial)
{
	Runner *runner = (Runner *)executor;
	if (!runner->error)
		run_start(runner, trial);
}

static void test(Executor *executor, Trial *trial)
{
	Runner *runner = (Runner *)executor;
	GError *error = NULL;
	if (runner->error)
		return;
	if (tester_calibrate(&runner->tester, runner->session, &error))
		run_test(g_hash_table_lookup(runner->runs, trial));
	else
		run_give_up(g_hash_table_lookup(runner->runs, trial), error);
}

static void cancel(Executor *executor, Trial *trial)
{
	Run *run = g_hash_table_lookup(((Runner *)executor)->runs, trial);
	if (run)
		run_cancel(run);
}

static void abandon_all(Executor *executor)
{
	Runner *runner = (Runner *)executor;
	supervisor_abandon_all(runner->session->supervisor);
	g_autoptr(GList) runs = g_hash_table_get_values(runner->runs);
	for (const GList *each = runs; each; each = each->next)
		run_give_up(each->data, NULL);
	if (runner->jobserver)
		jobserver_hold(runner->jobserver, 0);
}

static bool poll_children(Executor *executor, GError **error)
{
	Runner *runner = (Runner *)executor;
	if (!runner->error && !supervisor_poll(runner->session->supervisor, error))
		return false;
	return !runner->error || fail(error, "%s", runner->error->message);
}

static unsigned width(Executor *executor)
{
	Runner *runner = (Runner *)executor;
	if (runner->session->settings->jobs)
		return runner->session->settings->jobs;
	if (runner->launcher)
		return LAUNCHED_JOBS;

	/* What is free while nothing runs: a trial that has just started has not grown yet. */
	if (!g_hash_table_size(runner->runs) || !runner->cores) {
		runner->free_memory = resources_free_memory(false);
		runner->cores = resources_cores();
	}
	/* A trial that passes gets further than the run that failed, and takes more. */
	uint64_t peak = runner->usage.peak_bytes;
	uint64_t held = runner->free_memory / MAX(peak + peak / 2, 1);
	return (unsigned)CLAMP(held, 1, runner->cores);
}

static unsigned take_slots(Executor *executor, unsigned wanted)
{
	Runner *runner = (Runner *)executor;
	unsigned most = wanted > 1 ? width(executor) : 1, slots = MIN(most, wanted);
	if (!runner->jobserver || runner->launcher)
		return slots;

	/* Tokens of trials that are being cancelled are kept until those have ended. */
	unsigned running = g_hash_table_size(runner->runs);
	unsigned held = jobserver_hold(runner->jobserver, MAX(slots, running) - 1);
	return MIN(slots, held + 1);
}

Runner *runner_new(const Session *session, GError **error)
{
	const Settings *settings = session->settings;
	g_auto(GStrv) launcher = NULL;
	if (settings->launcher && !g_shell_parse_argv(settings->launcher, NULL, &launcher, NULL)) {
		fail(error, "--guard-launcher is not a command: %s", settings->launcher);
		return NULL;
	}

	Runner runner = {
		.executor = {start, test, cancel, abandon_all, poll_children, width, take_slots},
		.session = session,
		.launcher = launcher ? strings_from((const char *const *)launcher) : NULL,
		.runs = g_hash_table_new(NULL, NULL),
		.jobserver = settings->jobs ? NULL : jobserver_connect(g_getenv("MAKEFLAGS")),
	};
	return g_memdup2(&runner, sizeof runner);
}

void runner_free(Runner *runner)
{
	abandon_all(&runner->executor);
	test_site_clear(&runner->tester.site);
	g_clear_pointer(&runner->launcher, g_ptr_array_unref);
	g_hash_table_unref(runner->runs);
	g_clear_error(&runner->error);
	g_clear_pointer(&runner->jobserver, jobserver_free);
	g_free(runner);
}
