/* Tells BOLT's refusal of the user's command from a fault. */
#include "bolt/refusal.h"
#include "repair/policy.h"

/* For a refusal in words that are new to us: it comes again, and only with the gates. */
static bool needs_a_gate(const Diagnosis *diagnosis, const Trial *failed)
{
	const Plan *plan = failed->plan;
	g_autoptr(Changes) drops = changes_new();
	for (guint i = 0; i < plan->arguments->len; i++)
		if (argument_is_gate(plan->arguments->pdata[i]))
			g_ptr_array_add(drops, change_dropping(plan->arguments->pdata[i]));
	if (!drops->len)
		return false;

	g_autoptr(Plan) open = plan_with(plan, drops);
	Request probe = {&probe_run, open, diagnosis->plain, .sought = failed->failure};
	Verdict without = trial_verdict(scheduler_run(diagnosis->scheduler, probe), probe.sought);
	if (without == VERDICT_SAME || without == VERDICT_UNJUDGED)
		return false;
	const Trial *again =
		scheduler_run(diagnosis->scheduler, diagnosis_evidence(diagnosis, plan));
	return trial_verdict(again, failed->failure) == VERDICT_SAME;
}

bool policy_is_refused(const Policy *policy, const Trial *failed)
{
	const Failure *failure = failed->failure;
	return refusal_in(failure, failed->plan->arguments) ||
	       (failure->kind == KIND_ERROR && failure->blame == BLAME_BOLT &&
		needs_a_gate(policy->diagnosis, failed));
}
