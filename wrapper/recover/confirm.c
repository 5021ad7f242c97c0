#include "recover/confirm.h"

enum { CHEAP_REPEATS = 3, FIRST_PLAIN_REPEAT };

Request confirm_request(const Inquiry *inquiry, const Fault *fault)
{
	return (Request){
		.purpose = PURPOSE_EVIDENCE, .config = fault->config, .plain = inquiry->plain};
}

static bool disagrees(const Trial *trial, const Failure *failure)
{
	Verdict verdict = trial_verdict(trial, failure);
	return verdict == VERDICT_PASS || verdict == VERDICT_OTHER;
}

static bool crashes(const Trial *trial)
{
	return trial->failure && trial->failure->kind == KIND_CRASH;
}

/* For a run that did not fail as before: it may be that the flags we added changed it. */
static bool confirm_plainly(Inquiry *inquiry, Fault *fault, const Trial *evidence)
{
	Request request = confirm_request(inquiry, fault);
	request.plain = true;
	request.repeat = FIRST_PLAIN_REPEAT;
	const Trial *second = lab_run(inquiry->lab, request);
	if (disagrees(second, fault->failure)) {
		/* Damage to memory crashes every time, and each time elsewhere. */
		bool wanders = fault->failure->kind == KIND_CRASH && crashes(evidence) &&
			       crashes(second) && disagrees(second, evidence->failure);
		if (wanders)
			failure_loosen(fault->failure);
		return wanders;
	}
	while (++request.repeat < FIRST_PLAIN_REPEAT + CHEAP_REPEATS)
		if (disagrees(lab_run(inquiry->lab, request), fault->failure))
			return false;
	bool was_plain = inquiry->plain;
	inquiry->plain |= evidence->state == TRIAL_DONE;
	return !was_plain;
}

bool confirm_failure(Inquiry *inquiry, Fault *fault)
{
	const Trial *evidence = lab_run(inquiry->lab, confirm_request(inquiry, fault));
	if (disagrees(evidence, fault->failure))
		return confirm_plainly(inquiry, fault, evidence);
	if (evidence->failure) {
		fault_take_evidence(fault, evidence->failure);
		inquiry_note_gain(inquiry, evidence);
	}
	return true;
}

bool confirm_cause(const Inquiry *inquiry, Fault *fault)
{
	g_autoptr(Config) config = fault_cause_config(fault);
	Request request = confirm_request(inquiry, fault);
	request.config = config;
	for (request.repeat = 1; request.repeat <= CHEAP_REPEATS; request.repeat++) {
		const Trial *trial = lab_run(inquiry->lab, request);
		if (disagrees(trial, fault->failure) && crashes(trial) &&
		    fault->failure->kind == KIND_CRASH)
			failure_loosen(fault->failure);
		if (disagrees(trial, fault->failure))
			return false;
		if (trial->failure)
			fault_take_evidence(fault, trial->failure);
		if (trial->seconds > CHEAP_SECONDS)
			break;
	}
	return true;
}
