#include "run/run.h"

#include "process/resources.h"
#include "run/copies.h"
#include "run/launch.h"
#include "run/passthrough.h"
#include "run/postprocess.h"
#include "support/console.h"
#include "support/error.h"
#include "support/files.h"

enum { MOST_ATTEMPTS = 3 };

struct Run {
	Runner *runner;
	const Session *session;
	Trial *trial;
	Setup setup;

	Invocation *invocation;
	char *command_line; /* For the checks, with every @file read. */
	Log *log;
	Passthrough *passthrough;
	Child *child;
	Postprocess *postprocess;
	TestRun *test;

	unsigned attempts, accidents, test_passes;
	bool cancelled;
};

static void start_bolt(Run *run);

static void clear_attempt(Run *run)
{
	if (run->passthrough)
		passthrough_finish(g_steal_pointer(&run->passthrough), run->log);
	if (run->invocation && !run->trial->output)
		remove_tree(run->invocation->folder);
	g_clear_pointer(&run->postprocess, postprocess_free);
	g_clear_pointer(&run->invocation, invocation_free);
	g_clear_pointer(&run->log, log_free);
	g_clear_pointer(&run->test, test_run_free);
}

static void release(Run *run)
{
	clear_attempt(run);
	g_hash_table_remove(run->runner->runs, run->trial);
	g_free(run->command_line);
	g_free(run);
}

void run_give_up(Run *run, GError *error)
{
	/* An input that has changed is the reason, whichever step stumbled over it. */
	if (error && !run->runner->error)
		stamps_check_all(run->session->stamps, &run->runner->error);
	if (!run->runner->error)
		run->runner->error = error;
	else if (error)
		g_error_free(error);
	trial_forget_result(run->trial);
	release(run);
}

/* A healthy run is the only one, so there it is enough that it was verified against its input. */
static bool had_the_same_inputs(const Run *run, GError **error)
{
	return run->trial->mode->is_shown && !run->trial->failure
		       ? stamps_check_binary(run->session->stamps, error)
		       : stamps_check_all(run->session->stamps, error);
}

static void conclude(Run *run, Failure *failure)
{
	Trial *trial = run->trial;
	GError *error = NULL;
	trial->failure = failure;
	if (!had_the_same_inputs(run, &error)) {
		run_give_up(run, error);
		return;
	}
	if (failure && (failure->blame == BLAME_DISK ||
			limits_disk_is_full(run->invocation->folder, run->invocation->output))) {
		g_autofree char *folder = g_path_get_dirname(run->session->workspace->root);
		run_give_up(run, g_error_new(GUARD_ERROR, 0,
					     "cannot write in %s: the disk is full, or the file "
					     "size limit (ulimit -f) is too low",
					     folder));
		return;
	}

	/* No report shows a probe's log, and a search holds hundreds of them. */
	if (failure && (!trial->mode->seeks || trial->mode->runs_to_end))
		failure->log = log_excerpt(run->log);
	if (!failure && trial->mode->keeps_output)
		trial->output = g_strdup(run->invocation->output);
	trial->state = TRIAL_DONE;
	release(run);
}

static void start_child(Run *run, const ChildSpec *spec, Listener listener)
{
	GError *error = NULL;
	run->child = supervisor_start(run->session->supervisor, spec, listener, &error);
	if (error)
		run_give_up(run, error);
}

static bool goes_on(Run *run)
{
	run->child = NULL;
	if (!run->cancelled)
		return true;
	run_give_up(run, NULL);
	return false;
}

/* A kill or a timeout may be the machine's doing, so it counts only when it comes again. */
static bool may_be_accident(Run *run, const ChildExit *exit)
{
	const Failure *sought = run->trial->sought;
	if (exit->ending == ENDED_TIMEOUT)
		return !(sought && sought->by_accident) && run->accidents++ == 0;
	return (child_was_killed(exit) || exit->ending == ENDED_LOST) &&
	       ++run->accidents < MOST_ATTEMPTS;
}

static void on_test_output(void *context, Stream stream G_GNUC_UNUSED, const char *bytes,
			   size_t size)
{
	const Run *run = context;
	text_append_to_tail(run->test->output, bytes, size, TEST_OUTPUT_KEPT);
}

static void on_tested(void *context, const ChildExit *exit)
{
	Run *run = context;
	if (!goes_on(run))
		return;
	if (may_be_accident(run, exit)) {
		run_test(run);
		return;
	}
	if (exit->ending <= ENDED_NOT_STARTED) {
		run_give_up(run, g_error_new(GUARD_ERROR, 0, "cannot run --guard-test"));
		return;
	}

	/* A test that has caught something is the judge of a search, and may overlook it once. */
	run->runner->test_has_failed |= !child_succeeded(exit);
	if (child_succeeded(exit) && run->runner->test_has_failed && ++run->test_passes < 2) {
		run_test(run);
		return;
	}
	run->trial->tested = true;
	run->trial->seconds += exit->seconds;
	conclude(run, test_failure(exit, run->test->output->str));
}

void run_test(Run *run)
{
	GError *error = NULL;
	g_clear_pointer(&run->test, test_run_free);
	run->trial->state = TRIAL_TESTING;
	run->test =
		test_run_new(&run->runner->tester, run->session, run->invocation->output, &error);
	if (error)
		run_give_up(run, error);
	else
		start_child(run, &run->test->spec, (Listener){on_test_output, on_tested, run});
}

static bool folder_has_files(const char *path)
{
	g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
	return !folder || g_dir_read_name(folder);
}

static void on_verified(void *context)
{
	Run *run = context;
	Trial *trial = run->trial;
	GError *error = NULL;
	if (!goes_on(run))
		return;
	postprocess_result(run->postprocess, trial, &error);
	g_clear_pointer(&run->postprocess, postprocess_free);
	if (error) {
		run_give_up(run, error);
		return;
	}

	/* A mend may have written .dwo files. */
	trial->has_side_files |= folder_has_files(run->invocation->side_folder);
	Failure *failure = verification_failure(trial->verification, trial->sought);
	run->accidents = 0;
	if (failure || trial->checks != CHECK_FILE_AND_TEST)
		conclude(run, failure);
	else
		trial->state = TRIAL_AWAITING_TEST;
}

static void start_verification(Run *run)
{
	const Trial *trial = run->trial;
	const Session *session = run->session;
	GError *error = NULL;
	Limits limits = limits_for_checks(session, &run->runner->usage);
	VerifyRequest request = {
		.input = !session->writes_binary ? NULL
			 : trial->binary	 ? trial->binary
						 : session->command->input,
		.output = run->invocation->output,
		.profile = run->setup.profile,
		.command_line = run->command_line,
		.weighing_profile = trial->mode->keeps_output ? run->setup.profile : NULL,
		.weighs_only_faulty = trial->mode->is_real && !session->settings->report,
		.level = session->settings->verify,
		.accepts_unproved = session->accepted_risks & ALLOW_UNPROVED,
		.accepts_folding = session->accepted_risks & ALLOW_FOLDED_ADDRESSES,
		.saved_map = trial->mending == MENDING_OFF || trial->mending == MENDING_PRESUMED
				     ? NULL
				     : run->invocation->saved_map,
		.lists_all = session->settings->report || !session->publishes,
		.threads = resources_cores(),
		.updates_debug_info =
			arguments_enable(trial->plan->arguments, "update-debug-sections"),
		.discarded_from = run->log->discarded_from,
		.timeout = limits.seconds,
		.memory_limit = limits.bytes,
	};
	bool is_kept = trial->mode->keeps_output;
	PostprocessSpec spec = {
		request,
		.note = is_kept ? &run->invocation->note : NULL,
		.input_mends = trial->plan->mends,
		.is_repaired = trial->plan->changes->len > 0,
		.mending = trial->mending,
		.removes_symbols = is_kept && run->invocation->keeps_symbols,
		.split_place = {!arguments_enable(trial->plan->arguments, "write-dwp"),
				run->invocation->dwo_folder},
		.scratch = run->invocation->scratch,
	};
	run->postprocess = postprocess_start(session->supervisor, &spec, on_verified, run, &error);
	if (error)
		run_give_up(run, error);
}

/* The place may become more exact while the probe runs. */
static bool is_cleared(const Run *run)
{
	return run->trial->sought && !run->trial->mode->runs_to_end &&
	       log_is_past(run->log, &run->trial->sought->position);
}

static void on_bolt_output(void *context, Stream stream, const char *bytes, size_t size)
{
	Run *run = context;
	if (flood_reason(&run->log->flood))
		return;
	log_feed(run->log, stream, bytes, size);
	if (run->passthrough)
		passthrough_write(run->passthrough, run->log, stream, bytes, size);
	if (flood_reason(&run->log->flood))
		supervisor_halt(run->child);
	else if (is_cleared(run))
		supervisor_cancel(run->child);
}

static void try_again(Run *run, const ChildExit *exit)
{
	Runner *runner = run->runner;
	bool last = ++run->attempts % MOST_ATTEMPTS == 0;
	if (!run->setup.launched && (last || exit->ending == ENDED_NOT_STARTED)) {
		run_give_up(run, g_error_new(GUARD_ERROR, 0, "cannot run %s: %s",
					     run->session->bolt->name,
					     exit->ending == ENDED_NOT_STARTED
						     ? g_strerror(exit->code)
						     : "the process that watches it was killed"));
		return;
	}
	if (run->setup.launched && last && runner->launcher) {
		const char *said = run->log->last_line;
		say("warning: the launcher '%s' failed %d times%s%s; running the trials here",
		    run->session->settings->launcher, MOST_ATTEMPTS, said ? ": " : "",
		    said ? said : "");
		g_clear_pointer(&runner->launcher, g_ptr_array_unref);
	}
	clear_attempt(run);
	start_bolt(run);
}

static void note_measures(Run *run, const ChildExit *exit)
{
	Trial *trial = run->trial;
	trial->seconds = exit->seconds;
	trial->gain = log_has_gain(run->log) ? run->log->gain : GAIN_UNKNOWN;
	trial->has_side_files = run->invocation->leaves_dwo_in_place ||
				folder_has_files(run->invocation->side_folder);
	usage_note(&run->runner->usage, exit);
}

static void on_bolt_exit(void *context, const ChildExit *reported)
{
	Run *run = context;
	ChildExit exit = *reported;
	if (!goes_on(run))
		return;
	log_finish(run->log);
	note_measures(run, &exit);

	/* By the log and not by the exit, which would depend on how soon the run was cancelled. */
	if (is_cleared(run)) {
		conclude(run, NULL);
		return;
	}
	if (run->setup.launched
		    ? !launch_unwrap_exit(run->log, &exit)
		    : exit.ending <= ENDED_NOT_STARTED || exit.ending == ENDED_CANCELLED) {
		try_again(run, &exit);
		return;
	}
	/* A timeout of the user's own run is confirmed by the search that follows. */
	bool is_shown = run->trial->mode->is_shown;
	if (!(is_shown && exit.ending == ENDED_TIMEOUT) && may_be_accident(run, &exit)) {
		clear_attempt(run);
		if (is_shown)
			say("%s was killed from outside; running it again",
			    run->session->bolt->name);
		start_bolt(run);
		return;
	}

	Failure *failure = failure_from_run(&exit, run->log);
	if (failure && run->invocation->log_tap)
		failure_rename(failure, run->invocation->log_tap->path, run->invocation->log_file);
	if (failure || run->trial->checks == CHECK_NOTHING || !run->invocation->output)
		conclude(run, failure);
	else
		start_verification(run);
}

/*
 * Every trial of a search, since BOLT prints no stack when two of its threads crash at once. Not a
 * run of the user's command as it is, nor a retry: tracing may be what lost the first attempt.
 */
static bool is_worth_tracing(const Run *run)
{
	const Trial *trial = run->trial;
	bool is_users = trial->mode->is_real || (trial->mode->keeps_output && trial->plain);
	return !is_users && !run->setup.launched && !run->attempts;
}

static void pass_through(Run *run, ChildSpec *spec)
{
	const Invocation *invocation = run->invocation;
	bool is_shown = run->trial->mode->is_shown;
	run->passthrough = passthrough_new(&(PassthroughSpec){
		is_shown, settings_take_stdout(run->session->settings), invocation->log_file,
		invocation->private_paths, invocation->public_paths});
	spec->separate_stderr = passthrough_needs_two_pipes(run->passthrough);
	spec->inherit_stdin = is_shown;
	spec->log_reader = invocation->log_tap ? invocation->log_tap->reader : 0;
}

static void start_bolt(Run *run)
{
	const Session *session = run->session;
	const Strings *launcher = run->runner->launcher;
	const Trial *trial = run->trial;
	Limits limits = limits_for_bolt(session, &run->runner->usage, trial);
	GError *error = NULL;

	run->log = log_new();
	run->setup.launched = launcher && !trial->mode->is_real;
	run->invocation = invocation_new(session, trial, &run->setup, &error);
	if (run->invocation && run->setup.launched)
		launch_wrap(run->invocation, launcher, limits.seconds, &error);
	if (!run->invocation || error) {
		run_give_up(run, error);
		return;
	}

	const Invocation *invocation = run->invocation;
	if (invocation->shows_emission)
		run->log->position.emission = EMISSION_PENDING;
	ChildSpec spec = {
		.program = invocation->program,
		.argv = strings_vector(invocation->argv),
		.environment = invocation->environment,
		.trace = is_worth_tracing(run),
		.ask_to_end = run->setup.launched,
		.ends_deadlock = !run->setup.launched,
		.timeout = run->setup.launched ? 0 : limits.seconds,
		.memory_limit = limits.bytes,
		.output = run->setup.launched ? NULL : invocation->output,
		.output_limit = limits_for_output(run->session),
	};
	if (trial->mode->is_real)
		pass_through(run, &spec);
	start_child(run, &spec, (Listener){on_bolt_output, on_bolt_exit, run});
}

static bool set_up(Run *run, GError **error)
{
	const Command *command = run->session->command;
	const Trial *trial = run->trial;
	Runner *runner = run->runner;
	Setup *setup = &run->setup;
	setup->dwo_places = &runner->dwo_places;
	if (trial->plan->bolt && !trial->bolt)
		return fail(error, "the repair needs %s, which is not installed",
			    trial->plan->bolt);
	if (!trial->mode->is_real && !dwo_places_learn(&runner->dwo_places, run->session, error))
		return false;

	const Strings *mends = trial->plan->mends;
	setup->binary = trial->binary ? trial->binary
				      : copies_path(run->session, TARGET_BINARY, mends, error);
	if (command->input && !setup->binary)
		return false;
	setup->profile = trial->profile ? trial->profile
					: copies_path(run->session, TARGET_PROFILE, mends, error);
	return !command->profile || setup->profile;
}

void run_start(Runner *runner, Trial *trial)
{
	GError *error = NULL;
	Run *run = g_new0(Run, 1);
	*run = (Run){.runner = runner, .session = runner->session, .trial = trial};
	g_hash_table_insert(runner->runs, trial, run);
	g_autoptr(Strings) texts = arguments_texts(trial->plan->arguments);
	g_ptr_array_insert(texts, 0, g_strdup(bolt_tool.name));
	run->command_line = strings_join(texts, " ");
	trial->state = TRIAL_RUNNING;

	if (set_up(run, &error)) {
		start_bolt(run);
	} else if (error) {
		run_give_up(run, error);
	} else {
		trial->failure = failure_of_mistake("an input is past mending");
		trial->state = TRIAL_DONE;
		release(run);
	}
}

void run_cancel(Run *run)
{
	run->cancelled = true;
	if (run->postprocess)
		postprocess_cancel(run->postprocess);
	else if (run->child)
		supervisor_cancel(run->child);
	else
		run_give_up(run, NULL);
}
