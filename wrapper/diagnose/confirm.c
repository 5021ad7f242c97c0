#include "diagnose/confirm.h"

enum { CHEAP_REPEATS = 3, FIRST_PLAIN_REPEAT };

bool fault_is_cheap(const Diagnosis *diagnosis, const Fault *fault)
{
	return fault->seconds <= CHEAP_SECONDS && diagnosis->session->input_megabytes < 1;
}

static bool disagrees(const Trial *trial, const Failure *failure)
{
	Verdict verdict = trial_verdict(trial, failure);
	return verdict == VERDICT_PASS || verdict == VERDICT_OTHER;
}

/* Damage to memory crashes every time, and each time elsewhere. */
static bool crashes_elsewhere(const Trial *trial, const Failure *failure)
{
	return disagrees(trial, failure) && trial->failure && failure &&
	       trial->failure->kind == KIND_CRASH && failure->kind == KIND_CRASH;
}

/* Whether the trial fails in the fault's way, which a crash elsewhere widens. */
static bool repeats(const Trial *trial, Fault *fault)
{
	if (crashes_elsewhere(trial, fault->failure))
		failure_loosen(fault->failure);
	return !disagrees(trial, fault->failure);
}

/* For a run that did not fail as before: it may be that the flags we added changed it. */
static bool confirm_plainly(Diagnosis *diagnosis, Fault *fault, const Trial *evidence)
{
	Request request = {&evidence_run, fault->plan, true, .repeat = FIRST_PLAIN_REPEAT};
	for (; request.repeat < FIRST_PLAIN_REPEAT + CHEAP_REPEATS; request.repeat++) {
		if (!repeats(scheduler_run(diagnosis->scheduler, request), fault))
			return false;
		if (!disagrees(evidence, fault->failure))
			return true;
	}
	if (diagnosis->plain)
		return repeats(evidence, fault);
	return diagnosis->plain = true;
}

bool confirm_failure(Diagnosis *diagnosis, Fault *fault)
{
	const Trial *evidence =
		scheduler_run(diagnosis->scheduler, diagnosis_evidence(diagnosis, fault->plan));
	if (disagrees(evidence, fault->failure))
		return confirm_plainly(diagnosis, fault, evidence);
	if (evidence->failure)
		fault_take_evidence(fault, evidence->failure);
	diagnosis_note_gain(diagnosis, evidence);
	return true;
}

static unsigned repeats_afforded(const Fault *fault)
{
	return fault->seconds > CHEAP_SECONDS ? 1 : CHEAP_REPEATS;
}

/* A trial that crashed elsewhere by chance has made the flags that it lacked look needed. */
static void repeat_other_crash(const Diagnosis *diagnosis, Fault *fault)
{
	const Trial *other = NULL;
	for (guint i = 0; i < fault->experiments->len; i++) {
		const Trial *trial = g_array_index(fault->experiments, Experiment, i).trial;
		if (crashes_elsewhere(trial, fault->failure))
			other = trial;
	}
	if (!other)
		return;
	Request request = diagnosis_evidence(diagnosis, other->plan);
	for (request.repeat = 1; request.repeat <= repeats_afforded(fault); request.repeat++) {
		const Trial *trial = scheduler_run(diagnosis->scheduler, request);
		if (trial_verdict(trial, fault->failure) == VERDICT_SAME) {
			failure_loosen(fault->failure);
			return;
		}
	}
}

bool confirm_cause(const Diagnosis *diagnosis, Fault *fault)
{
	repeat_other_crash(diagnosis, fault);
	g_autoptr(Plan) plan = fault_cause_plan(fault);
	Request request = diagnosis_evidence(diagnosis, plan);
	for (request.repeat = 1; request.repeat <= repeats_afforded(fault); request.repeat++) {
		const Trial *trial = scheduler_run(diagnosis->scheduler, request);
		if (!repeats(trial, fault))
			return false;
		if (trial->failure)
			fault_take_evidence(fault, trial->failure);
	}
	return true;
}
