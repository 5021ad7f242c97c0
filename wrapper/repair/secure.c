/* The first half of the policy: to a verified plan by the shortest way. */
#include "bolt/spelling.h"
#include "diagnose/confirm.h"
#include "diagnose/flag_cause.h"
#include "diagnose/mended.h"
#include "repair/policy.h"
#include "repair/respelling.h"

enum { MOST_FAULTS = 40, FLAKY_ATTEMPTS = 6, STEADY_TEST_PASSES = 3 };

static void clear_proposal(gpointer proposal)
{
	g_ptr_array_unref(((Proposal *)proposal)->changes);
}

GArray *policy_proposals(Policy *policy, const Proposer *proposer, Occasion *occasion)
{
	GArray *proposals = occasion->proposals = g_array_new(FALSE, FALSE, sizeof(Proposal));
	g_array_set_clear_func(proposals, clear_proposal);
	occasion->may_undo_demands = policy->may_undo_demands;
	proposer->propose(occasion);

	for (guint i = proposals->len; i-- > 0;) {
		g_autoptr(Plan) plan = plan_with(occasion->fault->plan,
						 g_array_index(proposals, Proposal, i).changes);
		g_auto(Loss) loss = loss_of(plan->changes, policy->diagnosis->session->facts, 0);
		bool is_too_soon = loss.cost.demands_lost && !policy->may_undo_demands;
		policy->has_spared_demands |= is_too_soon;
		/* Defects name only the wrong ones, and the rest are still rewritten. */
		const Verification *seen =
			(proposer->traits & NAMES_DEFECTS) ? occasion->fault->verification : NULL;
		bool leaves_some = seen && loss.cost.skipped - occasion->fault->plan->skipped->len <
						   seen->rewritten;
		if ((loss.skips_everything && !leaves_some) || is_too_soon)
			g_array_remove_index(proposals, i);
	}
	return proposals;
}

bool proposal_has_helped(const Proposal *proposal, const Trial *trial, const Fault *fault)
{
	Verdict verdict = trial_verdict(trial, fault->failure);
	if (verdict == VERDICT_OTHER)
		return trial->failure->blame != BLAME_USER &&
		       !trial_has_caused(trial, trial->failure);
	return verdict == VERDICT_PASS || (verdict == VERDICT_SAME && proposal->is_sure);
}

static void announce(const Policy *policy, const Fault *fault)
{
	if (policy->observer.on_fault && !policy->has_plan)
		policy->observer.on_fault(policy->observer.context, fault,
					  scheduler_runs_left(policy->diagnosis->scheduler));
}

static void add_refused_flag(Policy *policy, Route *route, const Trial *refused, Change *change)
{
	Fault *fault = diagnosis_add_fault(policy->diagnosis, refused, route_last_fault(route));
	fault->minimal = fault->confirmed = true;
	g_ptr_array_add(fault->flags, (gpointer)change->old_flag);
	for (guint i = 0; i < refused->failure->errors->len; i++)
		if (spelling_is_named_in(change->old_flag, refused->failure->errors->pdata[i]))
			failure_set_error(fault->failure, refused->failure->errors->pdata[i]);
	diagnosis_name_fault(policy->diagnosis, fault);

	g_autoptr(Changes) remedy = changes_of(change_ref(change));
	route_add(route, fault, remedy);
	route_step(route, route->steps->len - 1)->is_settled = true;
}

/* BOLT has named each refused flag, so each is a cause that needs no search. */
static Route *respell(Policy *policy, const Route *route, const Changes *respellings)
{
	g_autoptr(Route) next = route_cut(route, route->steps->len);
	for (guint i = 0; i < respellings->len; i++)
		add_refused_flag(policy, next, route->trial, respellings->pdata[i]);

	route_run(next, policy->diagnosis, NULL, 0);
	const Failure *failure = next->trial->failure;
	g_autoptr(Changes) more = failure ? respellings_for(next->trial) : NULL;
	if (failure && failure->blame != BLAME_BOLT && !more)
		policy->refusal = failure;
	return policy_secure(policy, next);
}

/* A test that fails now and then may be seeing a real miscompile, so it must pass several times. */
Route *policy_run_again(Policy *policy, const Route *route, Fault *flaky)
{
	g_autoptr(Changes) nothing = changes_new();
	g_autoptr(Route) next = route_cut(route, route->steps->len);
	route_add(next, flaky, nothing);

	bool by_test = flaky->failure->by_test;
	g_autoptr(Plan) plan = route_plan(next);
	Request request = diagnosis_candidate(policy->diagnosis, plan);
	for (request.repeat = 1; request.repeat <= FLAKY_ATTEMPTS; request.repeat++) {
		next->trial = scheduler_run(policy->diagnosis->scheduler, request);
		diagnosis_note_gain(policy->diagnosis, next->trial);
		Verdict verdict = trial_verdict(next->trial, flaky->failure);
		if (verdict == VERDICT_OTHER ||
		    (verdict == VERDICT_PASS && (!by_test || request.repeat == STEADY_TEST_PASSES)))
			return policy_secure(policy, next);
		if (verdict == VERDICT_UNJUDGED || (by_test && verdict == VERDICT_SAME))
			break;
	}
	return NULL;
}

static Route *follow_proposal(Policy *policy, const Route *route, Fault *fault,
			      const Proposal *proposal, bool *has_helped)
{
	g_autoptr(Route) next = route_cut(route, route->steps->len);
	route_add(next, fault, proposal->changes);
	route_run(next, policy->diagnosis, route, route->steps->len);
	*has_helped = proposal_has_helped(proposal, next->trial, fault);
	if (!*has_helped)
		return NULL;

	fault->flaw = proposal->flaw;
	Route *verified = policy_secure(policy, next);
	if (verified && proposal->default_pass)
		strings_add(fault->default_passes, proposal->default_pass);
	return verified;
}

/* They gain nothing on this machine, and can damage BOLT's memory so that no two runs agree. */
static Route *drop_passes_of_x86(Policy *policy, const Route *route, Fault *fault)
{
	const Facts *facts = policy->diagnosis->session->facts;
	g_autoptr(Changes) drops = changes_new();
	g_autoptr(Arguments) flags = plan_searchable(fault->plan);
	for (guint i = 0; fault->failure->kind == KIND_CRASH && i < flags->len; i++)
		if (flag_is_for_other_machine(flags->pdata[i], facts))
			g_ptr_array_add(drops, change_dropping(flags->pdata[i]));
	bool has_helped = false;
	return drops->len ? follow_proposal(policy, route, fault,
					    &(Proposal){drops, .is_sure = false}, &has_helped)
			  : NULL;
}

static Route *find_remedy(Policy *policy, const Route *route, Fault *fault)
{
	Diagnosis *diagnosis = policy->diagnosis;
	for (const Proposer *proposer = proposers; proposer->propose && !fault->flaky; proposer++) {
		if (!(proposer->traits & SECURES))
			continue;
		if (proposer->traits & NEEDS_MINIMAL)
			flag_cause_sharpen(diagnosis, fault);
		if (fault->flaky)
			break;

		Occasion occasion = {diagnosis, fault, NULL, policy->effort == EFFORT_EXHAUSTIVE,
				     .runs = scheduler_runs_left(diagnosis->scheduler)};
		g_autoptr(GArray) proposals = policy_proposals(policy, proposer, &occasion);
		for (guint i = 0; i < proposals->len; i++) {
			const Proposal *proposal = &g_array_index(proposals, Proposal, i);
			bool has_helped = false;
			Route *verified =
				follow_proposal(policy, route, fault, proposal, &has_helped);
			/* No other remedy goes further than the cure of an input's flaw. */
			if (verified || (has_helped && proposal->flaw) || policy->refusal)
				return verified;
		}
	}
	if (!fault->flaky)
		return NULL;
	Route *verified = drop_passes_of_x86(policy, route, fault);
	return verified ? verified : policy_run_again(policy, route, fault);
}

/* Every remedy of that fault has been tried, and its cause is still there. */
static bool is_dead_end(const Policy *policy, const Trial *failed)
{
	for (guint i = 0; i < policy->dead_ends->len; i++) {
		const Fault *fault = policy->dead_ends->pdata[i];
		bool has_cause = failure_is_same(fault->failure, failed->failure);
		for (guint f = 0; f < fault->flags->len; f++)
			has_cause &=
				arguments_contain(failed->plan->arguments, fault->flags->pdata[f]);
		if (has_cause)
			return true;
	}
	return false;
}

Route *policy_secure(Policy *policy, Route *route)
{
	const Trial *trial = route->trial;
	mended_faults_prefetch(policy->diagnosis, trial, route_last_fault(route));
	if (!trial->failure)
		return trial_passed(trial) ? route_ref(route) : NULL;
	g_autoptr(Changes) respellings =
		trial->failure->blame == BLAME_OPTIONS ? respellings_for(trial) : NULL;
	if (respellings)
		return respell(policy, route, respellings);
	if ((route_last_fault(route) && trial->failure->blame != BLAME_BOLT) ||
	    route->steps->len >= MOST_FAULTS || is_dead_end(policy, trial))
		return NULL;
	if (policy_is_refused(policy, trial)) {
		/* With a plan in hand the gate has passed, so only this revision is refused. */
		policy->refusal = policy->has_plan ? NULL : trial->failure;
		return NULL;
	}

	Route *directed =
		policy->effort == EFFORT_EXHAUSTIVE ? NULL : policy_secure_directly(policy, route);
	if (directed || policy->refusal)
		return directed;

	Fault *fault = diagnosis_add_fault(policy->diagnosis, trial, route_last_fault(route));
	flag_cause_narrow(policy->diagnosis, fault);
	if (policy->effort == EFFORT_EXHAUSTIVE)
		flag_cause_sharpen(policy->diagnosis, fault);
	/* A quick search of slow runs makes do with the one repeat that it has seen. */
	else if (policy->effort == EFFORT_QUICK && fault->seconds <= CHEAP_SECONDS)
		flag_cause_confirm(policy->diagnosis, fault);
	announce(policy, fault);

	Route *verified = find_remedy(policy, route, fault);
	if (!verified)
		g_ptr_array_add(policy->dead_ends, fault);
	return verified;
}
