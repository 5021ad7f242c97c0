#include "trial/runner.h"

#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include "process/resources.h"
#include "support/error.h"
#include "support/files.h"
#include "trial/passthrough.h"
#include "trial/verify.h"

enum { MOST_ATTEMPTS = 3 };

struct Runner {
	Rig *rig;
	Trial *trial;
	Invocation *invocation;
	Log *log;
	Child *child;
	Passthrough passthrough;
	GString *printed; /* By verification or the test. */
	TestRun *test;
	unsigned attempts;
	bool launched, cancelled;
};

static void start_bolt(Runner *runner);

static void clear_attempt(Runner *runner)
{
	if (runner->passthrough.held[0])
		passthrough_finish(&runner->passthrough, runner->log);
	if (runner->invocation && !runner->trial->output)
		remove_tree(runner->invocation->folder);
	g_clear_pointer(&runner->invocation, invocation_free);
	g_clear_pointer(&runner->log, log_free);
	g_clear_pointer(&runner->test, test_run_free);
}

static void release(Runner *runner, TrialState state)
{
	clear_attempt(runner);
	runner->trial->state = state;
	runner->trial->runner = NULL;
	g_string_free(runner->printed, TRUE);
	g_free(runner);
}

static void give_up(Runner *runner, GError *error)
{
	rig_fail(runner->rig, error);
	release(runner, TRIAL_IDLE);
}

/* Some writes that fail only show as a short file, or as a crash on a mapped one. */
static bool disk_is_full(const Runner *runner)
{
	enum { NEARLY_NOTHING = 1 << 16 };
	struct statvfs disk;
	struct rlimit limit;
	struct stat output;
	const char *path = runner->invocation->output;
	if (statvfs(runner->invocation->folder, &disk) == 0 && disk.f_blocks &&
	    disk.f_bfree * disk.f_frsize < NEARLY_NOTHING)
		return true;
	return path && getrlimit(RLIMIT_FSIZE, &limit) == 0 && stat(path, &output) == 0 &&
	       (rlim_t)output.st_size >= limit.rlim_cur;
}

static void conclude(Runner *runner, Failure *failure)
{
	Trial *trial = runner->trial;
	if (failure && (failure->blame == BLAME_DISK || disk_is_full(runner))) {
		g_autofree char *folder = g_path_get_dirname(runner->rig->workspace->root);
		failure_free(failure);
		give_up(runner,
			g_error_new(GUARD_ERROR, 0,
				    "cannot write in %s: the disk is full, or the file size "
				    "limit (ulimit -f) is too low",
				    folder));
		return;
	}
	if (failure && !failure->log)
		failure->log = log_excerpt(runner->log);
	trial->failure = failure;
	if (!failure && trial->purpose <= PURPOSE_CANDIDATE)
		trial->output = g_strdup(runner->invocation->output);
	release(runner, TRIAL_DONE);
}

static void keep_printed(void *context, Stream stream, const char *bytes, size_t size)
{
	enum { LIMIT = 1 << 16 };
	Runner *runner = context;
	if (stream == STREAM_OUT && runner->printed->len < LIMIT)
		g_string_append_len(runner->printed, bytes, (gssize)size);
}

static void start_child(Runner *runner, TrialState state, const ChildSpec *spec, Listener listener)
{
	GError *error = NULL;
	g_string_truncate(runner->printed, 0);
	runner->trial->state = state;
	runner->child = supervisor_start(runner->rig->supervisor, spec, listener, &error);
	if (error)
		give_up(runner, error);
}

/* Returns whether the trial goes on. */
static bool child_ended(Runner *runner)
{
	runner->child = NULL;
	if (!runner->cancelled)
		return true;
	release(runner, TRIAL_IDLE);
	return false;
}

static void on_tested(void *context, const ChildExit *exit)
{
	Runner *runner = context;
	if (!child_ended(runner))
		return;
	runner->trial->tested = true;
	runner->trial->seconds += exit->seconds;
	conclude(runner, test_failure(exit));
}

void runner_test(Trial *trial, const Tester *tester)
{
	Runner *runner = trial->runner;
	GError *error = NULL;
	runner->test = test_run_new(tester, runner->rig, runner->invocation->output, &error);
	if (error)
		give_up(runner, error);
	else
		start_child(runner, TRIAL_TESTING, &runner->test->spec,
			    (Listener){keep_printed, on_tested, runner});
}

static void on_verified(void *context, const ChildExit *exit G_GNUC_UNUSED)
{
	Runner *runner = context;
	GError *error = NULL;
	if (!child_ended(runner))
		return;
	Failure *failure = verify_read(runner->printed->str, runner->trial->warnings, &error);
	if (error)
		give_up(runner, error);
	else if (failure || runner->trial->checks != CHECK_FILE_AND_TEST)
		conclude(runner, failure);
	else
		runner->trial->state = TRIAL_AWAITING_TEST;
}

/* By size too: a failure may come at once on a binary that takes minutes to pass. */
static double scaled_limit(const Rig *rig)
{
	return 20 + MAX(20 * rig->longest_seconds, 5 * file_megabytes(rig->command->input));
}

static void start_verification(Runner *runner)
{
	const Trial *trial = runner->trial;
	const Rig *rig = runner->rig;
	VerifyJob job = {
		.invocation = runner->invocation,
		.input = rig->command->input,
		.profile = trial->profile ? trial->profile : rig_profile(rig, trial->config),
		.bolt_major = (trial->bolt ? trial->bolt : rig->bolt)->major,
		.is_binary = rig->writes_binary,
		.debug_info = arguments_enable(trial->config->arguments, "update-debug-sections"),
		.sample_debug_info = trial->purpose == PURPOSE_OWN || trial->verified_before,
		.discarded_from = runner->log->discarded_from,
	};
	ChildSpec spec = {.function = verify_run,
			  .function_data = &job,
			  .separate_stderr = true,
			  .timeout = scaled_limit(rig),
			  .memory_limit = resources_free_memory(true)};
	start_child(runner, TRIAL_VERIFYING, &spec, (Listener){keep_printed, on_verified, runner});
}

static bool is_cleared(const Runner *runner)
{
	const Position *stop_after = runner->trial->stop_after;
	return stop_after && log_is_past(runner->log, stop_after);
}

static void on_bolt_output(void *context, Stream stream, const char *bytes, size_t size)
{
	Runner *runner = context;
	if (flood_reason(&runner->log->flood))
		return;
	log_feed(runner->log, stream, bytes, size);
	if (runner->passthrough.held[0])
		passthrough_write(&runner->passthrough, runner->log, stream, bytes, size);
	if (flood_reason(&runner->log->flood))
		supervisor_halt(runner->child);
	else if (is_cleared(runner))
		supervisor_cancel(runner->child);
}

/* Turns the launcher's exit into BOLT's. False when BOLT's fate is not known. */
static bool unwrap_launched(const Log *log, ChildExit *exit)
{
	enum {
		CANNOT_RUN = 125,
		NOT_FOUND = 127,
		KILLED = 128 + SIGKILL,
		TERMINATED = 128 + SIGTERM
	};
	int status = log->launched_status;
	if (flood_reason(&log->flood))
		return true;
	exit->ending = status == LAUNCHED_TIMEOUT_STATUS ? ENDED_TIMEOUT : ENDED_EXIT;
	exit->code = status;
	/* A scheduler ends jobs for reasons of its own. */
	return status >= 0 && (status < CANNOT_RUN || status > NOT_FOUND) && status != KILLED &&
	       status != TERMINATED;
}

static void try_again(Runner *runner, const ChildExit *exit)
{
	Rig *rig = runner->rig;
	bool last = ++runner->attempts % MOST_ATTEMPTS == 0;
	if (!runner->launched && (last || exit->ending == ENDED_NOT_STARTED)) {
		give_up(runner, g_error_new(GUARD_ERROR, 0, "cannot run %s: %s", rig->bolt->name,
					    exit->ending == ENDED_NOT_STARTED
						    ? g_strerror(exit->code)
						    : "the process that watches it was killed"));
		return;
	}
	if (runner->launched && last && rig->launcher) {
		const char *said = runner->log->last_line;
		say("warning: the launcher '%s' failed %d times%s%s; running the trials here",
		    rig->settings->launcher, MOST_ATTEMPTS, said ? ": " : "", said ? said : "");
		g_clear_pointer(&rig->launcher, g_ptr_array_unref);
	}
	clear_attempt(runner);
	start_bolt(runner);
}

static bool folder_has_files(const char *path)
{
	g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
	return folder && g_dir_read_name(folder);
}

static void note_measures(Runner *runner, const ChildExit *exit)
{
	Rig *rig = runner->rig;
	Trial *trial = runner->trial;
	trial->seconds = exit->seconds;
	trial->gain = log_has_gain(runner->log) ? (double)runner->log->gain : NAN;
	trial->has_side_files = folder_has_files(runner->invocation->side_folder);
	if (exit->ending != ENDED_TIMEOUT)
		rig->longest_seconds = MAX(rig->longest_seconds, exit->seconds);
	rig->peak_bytes = MAX(rig->peak_bytes, exit->peak_bytes);
}

static void on_bolt_exit(void *context, const ChildExit *reported)
{
	Runner *runner = context;
	ChildExit exit = *reported;
	if (!child_ended(runner))
		return;
	log_finish(runner->log);
	note_measures(runner, &exit);
	/* By the log and not by the exit, which would depend on how soon the run was cancelled. */
	if (is_cleared(runner)) {
		conclude(runner, NULL);
		return;
	}
	if (runner->launched ? !unwrap_launched(runner->log, &exit)
			     : exit.ending <= ENDED_NOT_STARTED || exit.ending == ENDED_CANCELLED) {
		try_again(runner, &exit);
		return;
	}
	Failure *failure = failure_from_run(&exit, runner->log);
	bool checkable = runner->invocation->output && runner->rig->command->is_bolt;
	if (failure || runner->trial->checks == CHECK_NOTHING || !checkable)
		conclude(runner, failure);
	else
		start_verification(runner);
}

/*
 * Every trial of a search, since BOLT prints no stack when two of its threads crash at once. Not a
 * run of the user's command as it is, nor a retry: tracing may be what lost the first attempt.
 */
static bool is_worth_tracing(const Runner *runner)
{
	const Trial *trial = runner->trial;
	bool searches = trial->purpose > PURPOSE_CANDIDATE ||
			(trial->purpose == PURPOSE_CANDIDATE && !trial->plain);
	return searches && !runner->launched && !runner->attempts;
}

static void start_bolt(Runner *runner)
{
	Rig *rig = runner->rig;
	const Settings *settings = rig->settings;
	const Trial *trial = runner->trial;
	GError *error = NULL;
	/* A first run is ended only on evidence, since nothing says yet how long it should take. */
	bool is_first = rig->longest_seconds == 0 || trial->purpose == PURPOSE_OWN;
	double timeout = settings->timeout ? settings->timeout : is_first ? 0 : scaled_limit(rig);

	runner->log = log_new();
	if (trial->purpose > PURPOSE_CANDIDATE && !trial->plain)
		runner->log->position.emission = EMISSION_PENDING;
	runner->launched = rig->launcher && trial->purpose > PURPOSE_FINAL;
	runner->invocation = invocation_new(rig, trial, &error);
	if (!runner->invocation ||
	    (runner->launched &&
	     !invocation_launch(runner->invocation, rig->launcher, timeout, &error))) {
		give_up(runner, error);
		return;
	}
	const Invocation *invocation = runner->invocation;
	uint64_t nearly_all = resources_free_memory(true) / 10 * 9;
	ChildSpec spec = {
		.program = invocation->program,
		.argv = strings_vector(invocation->argv),
		.environment = invocation->environment,
		.trace = is_worth_tracing(runner),
		.ask_to_end = runner->launched,
		.timeout = runner->launched ? 0 : timeout,
		.memory_limit = settings->memory ? settings->memory : nearly_all,
	};
	if (trial->purpose == PURPOSE_OWN) {
		passthrough_init(&runner->passthrough, settings_take_stdout(settings),
				 invocation->output, rig->command->output);
		spec.separate_stderr = passthrough_needs_two_pipes(&runner->passthrough);
		spec.inherit_stdin = true;
	}
	start_child(runner, TRIAL_RUNNING, &spec, (Listener){on_bolt_output, on_bolt_exit, runner});
}

void runner_start(Rig *rig, Trial *trial)
{
	trial->runner = g_new0(Runner, 1);
	*trial->runner = (Runner){.rig = rig, .trial = trial, .printed = g_string_new(NULL)};
	start_bolt(trial->runner);
}

void runner_cancel(Trial *trial)
{
	Runner *runner = trial->runner;
	runner->cancelled = true;
	if (runner->child)
		supervisor_cancel(runner->child);
	else
		release(runner, TRIAL_IDLE);
}

void runner_abandon(Trial *trial)
{
	if (trial->runner)
		release(trial->runner, TRIAL_IDLE);
}
