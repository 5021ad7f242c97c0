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

/* For a run that did not fail as before: it may be that the flags we added changed it. */
static bool confirm_plainly(Diagnosis *diagnosis, Fault *fault, const Trial *evidence)
{
	Request request = {&evidence_run, fault->plan, true, .repeat = FIRST_PLAIN_REPEAT};
	const Trial *second = scheduler_run(diagnosis->scheduler, request);
	if (disagrees(second, fault->failure)) {
		bool wanders = crashes_elsewhere(evidence, fault->failure) &&
			       crashes_elsewhere(second, evidence->failure);
		if (wanders)
			failure_loosen(fault->failure);
		return wanders;
	}

	while (++request.repeat < FIRST_PLAIN_REPEAT + CHEAP_REPEATS)
		if (disagrees(scheduler_run(diagnosis->scheduler, request), fault->failure))
			return false;
	bool was_plain = diagnosis->plain;
	diagnosis->plain = true;
	return !was_plain;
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

bool confirm_cause(const Diagnosis *diagnosis, Fault *fault)
{
	g_autoptr(Plan) plan = fault_cause_plan(fault);
	Request request = diagnosis_evidence(diagnosis, plan);
	for (request.repeat = 1; request.repeat <= CHEAP_REPEATS; request.repeat++) {
		const Trial *trial = scheduler_run(diagnosis->scheduler, request);
		if (crashes_elsewhere(trial, fault->failure))
			failure_loosen(fault->failure);
		if (disagrees(trial, fault->failure))
			return false;
		if (trial->failure)
			fault_take_evidence(fault, trial->failure);
		if (fault->seconds > CHEAP_SECONDS)
			break;
	}
	return true;
}
