#include "job/job.h"

#include <math.h>

#include "bolt/refusal.h"
#include "diagnose/mended.h"
#include "job/audit.h"
#include "job/bug_report.h"
#include "job/delivery.h"
#include "job/history.h"
#include "job/mistake.h"
#include "job/preflight.h"
#include "mend/mend.h"
#include "process/signals.h"
#include "repair/preview.h"
#include "run/runner.h"
#include "support/clock.h"
#include "support/error.h"

/* What one attempt at a command works with. */
typedef struct {
	const Task *task;
	JobObserver observer;
	Session *session;
	Cache *cache; /* NULL when there is none. */
	Scheduler *scheduler;
	Diagnosis *diagnosis;
} Job;

static bool gather_facts(const Job *job, Outcome *outcome)
{
	Session *session = job->session;
	g_autoptr(GError) error = NULL;
	if (session->command->tool->rewrites && !session->facts)
		session->facts = outcome->facts =
			facts_gather(session->supervisor, session->command, session->bolt,
				     mends_find_flaws, &error);
	outcome_fail(outcome, error);
	return !error;
}

/* `file` receives the output that may be published. */
static const Trial *run_first(const Job *job, const Plan *plan, char **file)
{
	const Session *session = job->session;
	Request private_run = {&candidate_run, plan, .plain = true};
	if (!session->publishes)
		return scheduler_run(job->scheduler, private_run);

	const Trial *own = scheduler_run(job->scheduler, (Request){&own_run, .plan = plan});
	/* An instrumented binary is tested through a twin that writes a private profile. */
	bool needs_twin = trial_passed(own) && session->settings->test &&
			  arguments_enable(plan->arguments, "instrument");
	const Trial *judged = needs_twin ? scheduler_run(job->scheduler, private_run) : own;
	*file = trial_passed(judged) ? g_strdup(own->output) : NULL;
	return judged;
}

static void note_passing(const Job *job, const Trial *passed, Outcome *outcome)
{
	const Verification *verification = passed->verification;
	if (verification)
		outcome->final_verification = verification_ref(verification);
	if (verification && !outcome->verification)
		outcome->verification = verification_ref(passed->found);
	for (guint i = 0; verification && i < verification->defects->len; i++) {
		const Defect *defect = verification_defect(verification, i);
		const Hazard *hazard = hazard_named(defect_id(defect->kind));
		guint earlier = outcome->warnings->len;
		if (hazard && !outcome_has_warned(outcome, hazard->id))
			outcome_warn(outcome, hazard->id, "%s %s", hazard->cause, hazard->remedy);
		for (guint w = earlier; outcome->mode == MODE_DROP_IN && w < outcome->warnings->len;
		     w++)
			g_array_index(outcome->warnings, Warning, w).repeats_finding = true;
	}
	if (outcome->mode == MODE_CHECK && !outcome->error)
		audit_run(job->diagnosis, passed, outcome);
}

static void note_repair(const Job *job, const Trial *verified, Outcome *outcome)
{
	outcome->repair = repair_new(verified, job->session->facts, job->diagnosis->full_gain);
	outcome->gain_kept = outcome->repair->gain_kept;
	outcome->work_kept = outcome->repair->work_kept;
	note_passing(job, verified, outcome);
}

static void note_passing_plan(const Job *job, const Trial *passed, Outcome *outcome)
{
	if (passed->plan->changes->len ||
	    (passed->verification && passed->verification->mends->len))
		note_repair(job, passed, outcome);
	else
		note_passing(job, passed, outcome);
}

static bool loses_less(const Trial *a, const Trial *b, const Facts *facts)
{
	Cost first = trial_cost(a, facts);
	Cost second = trial_cost(b, facts);
	return cost_compare(&first, &second) < 0;
}

static Rescue find_repair(const Job *job, const Trial *failed, const History *history)
{
	Diagnosis *diagnosis = job->diagnosis;
	const Trial *last = NULL;
	if (history) {
		last = scheduler_run(job->scheduler, (Request){&candidate_run, history->plan,
							       .plain = history->plain});

		diagnosis->guessed_flags = history->flags;
		diagnosis->guessed_functions = history->plan->skipped;
	}

	Effort effort = job->task->mode == MODE_BISECT ? EFFORT_EXHAUSTIVE
			: job->session->publishes && job->session->settings->quick
				? EFFORT_QUICK
				: EFFORT_THOROUGH;
	Rescue rescue = rescue_search(diagnosis, failed, effort, job->observer.rescue);
	diagnosis->guessed_flags = diagnosis->guessed_functions = NULL;

	/* Only a search that the clock has ended may depend on what came before. */
	if (last && trial_passed(last) && scheduler_tally(job->scheduler).out_of_time &&
	    (!rescue.trial || loses_less(last, rescue.trial, job->session->facts)))
		rescue.trial = last;
	return rescue;
}

static bool depends_on_inputs_alone(const GPtrArray *faults)
{
	for (guint i = 0; i < faults->len; i++) {
		const Fault *fault = faults->pdata[i];
		if (fault->flaky || fault->failure->by_accident)
			return false;
	}
	return true;
}

/* A search that was cut or interrupted keeps its journal, to go on from there. */
static void remember(const Job *job, const Trial *verified, const Outcome *outcome)
{
	bool is_steady = depends_on_inputs_alone(outcome->faults);
	if (outcome->result == RESULT_REPAIRED && is_steady)
		history_write(job->cache, verified, outcome->faults);
	else if (!is_steady || (!outcome->error && !scheduler_tally(job->scheduler).out_of_time))
		records_discard(cache_journal(job->cache));
}

static void rescue_command(const Job *job, const Trial *failed, bool recalls, Outcome *outcome)
{
	const Session *session = job->session;
	if (session->settings->budget)
		scheduler_set_deadline(job->scheduler, now_seconds() + session->settings->budget);
	if (job->cache)
		scheduler_use_journal(job->scheduler, cache_journal(job->cache));
	g_autoptr(History) history = recalls ? history_read(job->cache, session) : NULL;
	g_auto(Rescue) rescue = find_repair(job, failed, history);
	if (rescue.refusal) {
		mistake_note(outcome, rescue.refusal, NULL, false);
		return;
	}

	outcome->result = RESULT_FAILED;
	outcome->status = failed->failure->status;
	outcome->from_cache =
		history && rescue.trial && trial_passed(rescue.trial) &&
		rescue.trial == scheduler_trial(job->scheduler,
						diagnosis_candidate(job->diagnosis, history->plan));
	for (guint i = 0; i < rescue.faults->len; i++)
		g_ptr_array_add(outcome->faults, fault_ref(rescue.faults->pdata[i]));
	if (session->publishes && !scheduler_error(job->scheduler))
		delivery_make(job->diagnosis, rescue.trial, outcome);
	outcome_fail(outcome, scheduler_error(job->scheduler));

	bool shows_plan = outcome->result == RESULT_REPAIRED || outcome->error ||
			  (!session->publishes && session->facts);
	if (rescue.trial && shows_plan)
		note_repair(job, rescue.trial, outcome);
	if (!outcome->error)
		bug_report_prepare(job->diagnosis, outcome);
	if (job->cache)
		remember(job, rescue.trial, outcome);
}

/* Where a known crash is likely and runs are slow, its repair starts beside the user's command. */
static bool forestall(const Job *job, const Plan *own, Outcome *outcome)
{
	const Session *session = job->session;
	if (!session->publishes || !session->writes_binary || !session_runs_slowly(session) ||
	    !session->bolt->major || session->settings->blind || session->settings->never_mends ||
	    !hazards_may_be_forestalled(session->command, session->bolt->major) ||
	    scheduler_width(job->scheduler) < 2)
		return true;
	const Trial *first = scheduler_trial(job->scheduler, (Request){&own_run, .plan = own});
	scheduler_begin(job->scheduler, first);
	if (!gather_facts(job, outcome))
		return false;

	for (guint i = 0; session->facts && i < session->facts->findings->len; i++) {
		const Finding *finding = session->facts->findings->pdata[i];
		const Hazard *hazard = finding->hazard;
		if (finding->level == LEVEL_NOTE || finding->is_remote ||
		    !hazard_can_be_forestalled(hazard) ||
		    !facts_flaw(session->facts, hazard->mend) ||
		    strings_contain(own->mends, hazard->mend))
			continue;
		g_autoptr(Plan) mended = plan_with_one(own, change_mending(hazard->mend));
		const Trial *preview = preview_trial(job->diagnosis, mended);
		if (preview)
			scheduler_watch(job->scheduler, first, preview);
		g_autoptr(Plan) likely =
			preview ? preview_likely_repair(preview, mended) : plan_ref(mended);
		if (!preview || preview->state == TRIAL_DONE)
			scheduler_prefetch(
				job->scheduler,
				scheduler_trial(job->scheduler,
						diagnosis_candidate(job->diagnosis, likely)));
		break;
	}
	return true;
}

static bool has_reader(const Outcome *outcome)
{
	const Settings *settings = outcome->settings;
	return outcome->mode == MODE_CHECK || settings->report || settings->junit;
}

static bool prevents_failure(const Plan *plan)
{
	for (guint i = 0; i < plan->mends->len; i++)
		if (mend_named(plan->mends->pdata[i])->prevents_failure)
			return true;
	return false;
}

/* The cause of a mended error takes further runs, which only a report or a bundle is worth. */
static void note_mended_errors(const Job *job, const Trial *passed, Outcome *outcome)
{
	mended_faults_list(job->diagnosis, passed, outcome->faults);
	if (!outcome->faults->len || !(has_reader(outcome) || outcome->settings->bundle))
		return;
	program_ask_version(job->task->bolt, job->session->supervisor);
	if (!gather_facts(job, outcome))
		return;
	mended_faults_prefetch(job->diagnosis, passed, NULL);
	mended_faults_attribute(job->diagnosis, passed, outcome->faults);
	bug_report_prepare(job->diagnosis, outcome);
}

/* For a first run that has passed, perhaps by mends. */
static void accept_first(const Job *job, const Trial *passed, Outcome *outcome)
{
	note_mended_errors(job, passed, outcome);
	if (outcome->error)
		return;
	bool has_failed = outcome->faults->len || prevents_failure(passed->plan);
	outcome->result = !has_failed		    ? RESULT_HEALTHY
			  : job->session->publishes ? RESULT_REPAIRED
						    : RESULT_FAILED;
	outcome->gain_kept = gain_share(passed->gain, passed->gain);
	outcome->work_kept = 1;
	note_passing_plan(job, passed, outcome);
}

/* NULL when that has settled the outcome. */
static Plan *first_plan(const Job *job, Outcome *outcome)
{
	const Session *session = job->session;
	g_autoptr(GError) error = NULL;
	g_auto(Preflight) preflight = {0};
	preflight_run(session, &preflight, &error);
	outcome_fail(outcome, error);
	if (error || !preflight.obstacle)
		return error ? NULL : plan_ref(preflight.plan);
	outcome->obstacle = g_steal_pointer(&preflight.obstacle);
	outcome->result = RESULT_FAILED;
	outcome->status = 1;
	outcome->needs_allow = ALLOW_UNPROVED;
	bool may_copy = session->publishes && (session->settings->allow & ALLOW_UNOPTIMIZED);
	if ((may_copy || has_reader(outcome)) && gather_facts(job, outcome) && may_copy)
		delivery_make(job->diagnosis, NULL, outcome);
	return NULL;
}

static void run_command(const Job *job, bool uses_cache, Outcome *outcome)
{
	const Session *session = job->session;
	g_autoptr(Plan) own = first_plan(job, outcome);
	if (!own)
		return;
	bool recalls =
		uses_cache && job->cache && session->publishes && cache_knows_command(job->cache);
	if (recalls) {
		program_ask_version(job->task->bolt, session->supervisor);
		scheduler_use_journal(job->scheduler, cache_journal(job->cache));
	}

	if (!forestall(job, own, outcome))
		return;
	const Trial *first = run_first(job, own, &outcome->file);
	if (first->state != TRIAL_DONE)
		return;
	if (first->found)
		outcome->verification = verification_ref(first->found);
	if (first->failure && mistake_is_plain(session, first)) {
		mistake_note(outcome, first->failure, NULL, session->publishes);
		return;
	}

	/* A healthy drop-in runs BOLT once, so there the version is only what its path says. */
	if (first->failure || !session->publishes)
		program_ask_version(job->task->bolt, session->supervisor);
	if ((first->failure || has_reader(outcome)) && !gather_facts(job, outcome))
		return;

	g_autofree char *mistake =
		first->failure ? mistake_in_inputs(session, first->failure) : NULL;
	if (mistake)
		mistake_note(outcome, first->failure, mistake, session->publishes);
	else if (first->failure)
		rescue_command(job, first, recalls, outcome);
	else
		accept_first(job, first, outcome);
}

/* A mend of a flaw that the input no longer has is left out. */
static Plan *recorded_plan(const Session *session, const Plan *first, const Changes *recorded)
{
	g_autoptr(GPtrArray) changes = g_ptr_array_new();
	for (guint i = 0; i < recorded->len; i++) {
		const Change *change = recorded->pdata[i];
		if (change->kind != &mends_input ||
		    facts_flaw(session->facts, change->names->pdata[0]))
			g_ptr_array_add(changes, recorded->pdata[i]);
	}
	return plan_with(first, changes);
}

static void run_recorded(const Job *job, const RecordedRepair *recorded, Outcome *outcome)
{
	const Session *session = job->session;
	outcome->is_recorded = true;
	program_ask_version(job->task->bolt, session->supervisor);
	if (!gather_facts(job, outcome))
		return;

	g_autoptr(Plan) first =
		recorded->is_unoptimized ? plan_new(session->command) : first_plan(job, outcome);
	if (!first)
		return;
	g_autoptr(Plan) plan = recorded_plan(session, first, recorded->changes);
	g_auto(Loss) loss = recorded->is_unoptimized ? loss_of_copy(session->facts)
						     : loss_of(plan->changes, session->facts, 0);
	if (!delivery_accepts(&loss, outcome)) {
		outcome->result = RESULT_FAILED;
		outcome->status = 1;
		return;
	}
	if (recorded->is_unoptimized) {
		delivery_copy_input(session, outcome);
		return;
	}

	const Trial *trial = run_first(job, plan, &outcome->file);
	if (trial->found)
		outcome->verification = verification_ref(trial->found);
	if (trial->failure && refusal_in(trial->failure, plan->arguments)) {
		mistake_note(outcome, trial->failure, NULL, true);
	} else if (trial->failure) {
		outcome->result = RESULT_FAILED;
		outcome->status = trial->failure->status;
		g_ptr_array_add(outcome->faults, fault_new(trial->failure, plan, NULL));
	} else if (trial_passed(trial)) {
		g_autoptr(GPtrArray) errors = trial_mended_errors(trial);
		bool is_repaired = plan->changes->len > first->changes->len || errors->len ||
				   prevents_failure(plan);
		outcome->result = is_repaired ? RESULT_REPAIRED : RESULT_HEALTHY;
		note_passing_plan(job, trial, outcome);
		if (outcome->repair) {
			outcome->gain_kept = outcome->repair->gain_kept = recorded->gain_kept;
			outcome->work_kept = outcome->repair->work_kept = recorded->work_kept;
		}
	}
}

static Outcome *attempt(const Task *task, const RecordedRepair *recorded, JobObserver observer,
			bool uses_cache)
{
	g_autoptr(GError) error = NULL;
	Outcome *outcome = outcome_new(task);
	Session *session = outcome->session = session_new(task->settings, task->command, task->bolt,
							  task->mode == MODE_DROP_IN, &error);
	/* Bisection is of BOLT's own outputs, and doubt is no fault of BOLT's. */
	if (session && task->mode == MODE_BISECT) {
		session->mends_outputs = false;
		session->accepted_risks |=
			task->settings->verify == VERIFY_STRICT ? 0 : ALLOW_UNPROVED;
	}
	g_autoptr(Runner) runner = session ? runner_new(session, &error) : NULL;
	outcome_fail(outcome, error);
	if (!runner)
		return outcome;

	/* A bundle wants the logs, which the journal does not keep. */
	bool may_cache = !task->settings->bundle && task->command->tool->rewrites;
	g_autoptr(Cache) cache = may_cache ? cache_new(session, mode_id(task->mode)) : NULL;
	g_autoptr(Scheduler) scheduler = scheduler_new(session, &runner->executor, observer.trials);
	g_autoptr(Diagnosis) diagnosis = diagnosis_new(session, scheduler);
	Job job = {task, observer, session, cache, scheduler, diagnosis};
	if (recorded)
		run_recorded(&job, recorded, outcome);
	else
		run_command(&job, uses_cache, outcome);

	if (signals_interrupted())
		fail(&error, "interrupted");
	outcome_fail(outcome, error ? error : scheduler_error(scheduler));
	Tally tally = scheduler_tally(scheduler);
	if (outcome->mistake && cache && cache_knows_command(cache))
		records_discard(cache_journal(cache));
	outcome->trials = tally.runs;
	outcome->from_cache |= tally.replayed > 0;
	outcome->cut_short = tally.cut_short;
	outcome->out_of_time = tally.out_of_time;
	return outcome;
}

Outcome *job_run(const Task *task, const RecordedRepair *recorded, JobObserver observer)
{
	double start = now_seconds();
	Outcome *outcome = attempt(task, recorded, observer, true);

	/* Verdicts that led nowhere may be out of date. The attempt has discarded them. */
	bool fell_short = outcome->result == RESULT_FAILED || outcome->result == RESULT_UNOPTIMIZED;
	if (task->mode == MODE_DROP_IN && fell_short && outcome->from_cache && !outcome->error &&
	    !outcome->out_of_time) {
		unsigned trials = outcome->trials;
		outcome_free(outcome);
		outcome = attempt(task, recorded, observer, false);
		outcome->trials += trials;
	}
	outcome->seconds = now_seconds() - start;
	return outcome;
}
