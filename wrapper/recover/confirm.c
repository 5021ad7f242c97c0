#include "recover/confirm.h"

#include <math.h>

/* A coin-toss failure repeats once half of the time, so cheap runs are repeated more often. */
#define CHEAP_SECONDS 1.0
enum { CHEAP_REPEATS = 3 };

Request confirm_request(const Inquiry *inquiry, const Fault *fault)
{
	return (Request){.purpose = PURPOSE_EVIDENCE, .config = fault->config, .plain = inquiry->plain};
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

static void take_evidence(Inquiry *inquiry, Fault *fault, const Trial *evidence)
{
	const Command *command = inquiry->lab->rig.command;
	Failure *better = failure_copy(evidence->failure);
	if (fault->failure->log) { /* It has no lines from -v=1. */
		g_free(better->log);
		better->log = g_steal_pointer(&fault->failure->log);
	}
	better->status = fault->failure->status;
	failure_free(fault->failure);
	fault->failure = better;

	g_autoptr(Arguments) removed = config_removed(fault->config, command);
	bool is_full = !removed->len && !fault->config->skipped->len;
	bool read_whole_profile = !g_str_equal(better->headline, "profile");
	if (is_full && read_whole_profile && isnan(inquiry->full_gain))
		inquiry->full_gain = evidence->gain;
}

/* For a run that did not fail as before: it may be that the flags we added changed it. */
static bool confirm_plainly(Inquiry *inquiry, Fault *fault, const Trial *evidence)
{
	Request request = confirm_request(inquiry, fault);
	request.plain = true;
	request.repeat = 1;
	const Trial *second = lab_run(inquiry->lab, request);
	if (disagrees(second, fault->failure)) {
		/* Damage to memory crashes every time, and each time elsewhere. */
		bool wanders = fault->failure->kind == KIND_CRASH && crashes(evidence) &&
			       crashes(second) && disagrees(second, evidence->failure);
		if (wanders)
			failure_loosen(fault->failure);
		return wanders;
	}
	for (request.repeat = 2; request.repeat <= CHEAP_REPEATS; request.repeat++)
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
	if (evidence->failure)
		take_evidence(inquiry, fault, evidence);
	return true;
}

bool confirm_probe(const Inquiry *inquiry, Request probe)
{
	for (probe.repeat = 1; probe.repeat <= CHEAP_REPEATS; probe.repeat++) {
		const Trial *trial = lab_run(inquiry->lab, probe);
		if (disagrees(trial, probe.sought))
			return false;
		if (trial->seconds > CHEAP_SECONDS)
			break;
	}
	return true;
}
