/* The second half of the policy: better remedies, while they are worth the runs. */
#include <math.h>

#include "diagnose/confirm.h"
#include "diagnose/flag_cause.h"
#include "repair/policy.h"

#define NEGLIGIBLE_STAKE 0.001
#define MEGABYTES_PER_PERCENT 100.0

enum { RUNS_TO_SHARPEN = 30, MOST_FLAGS_UNSHARPENED = 2 };

static Route *refine_from(Policy *policy, Route *route, guint first, double share);

double policy_runs_per_percent(const Policy *policy)
{
	double megabytes = policy->diagnosis->session->input_megabytes;
	return MEGABYTES_PER_PERCENT / CLAMP(megabytes, 1, MEGABYTES_PER_PERCENT);
}

static unsigned runs_worth(const Policy *policy, double stake)
{
	if (policy->effort == EFFORT_EXHAUSTIVE)
		return G_MAXINT;
	return stake < NEGLIGIBLE_STAKE
		       ? 0
		       : (unsigned)round(100 * stake * policy_runs_per_percent(policy));
}

static bool gives_up_optimization(const Route *route, guint index, const Facts *facts)
{
	Cost cost = cost_of(route_step(route, index)->remedy, facts, 0);
	return cost.flag_changes || cost.skipped;
}

/* A gain that is not known yet may be any, and further remedies only lose more. */
static bool may_beat(const Policy *policy, const Route *route, const Route *held, guint index)
{
	const Facts *facts = policy->diagnosis->session->facts;
	/* The footprint chooses between losses. It is too rough to overrule the user's flags. */
	if (route->trial && trial_passed(route->trial) && index < route->steps->len &&
	    gives_up_optimization(route, index, facts) &&
	    gives_up_optimization(held, index, facts)) {
		Cost cost = trial_cost(route->trial, facts), rival = trial_cost(held->trial, facts);
		return cost_compare(&cost, &rival) < 0;
	}

	/* Like with like: the held plan too goes by its nominal layout. */
	bool is_open =
		!route->trial || (route->trial->failure && route->trial->gain == GAIN_UNKNOWN);
	g_autoptr(Plan) plan = route_plan(route);
	Cost hope = cost_of(plan->changes, facts, is_open ? INT64_MAX : route->trial->gain);
	Cost least = cost_of(held->trial->plan->changes, facts, held->trial->gain);
	return cost_compare(&hope, &least) < 0;
}

static void announce(const Policy *policy, const Route *route)
{
	if (policy->observer.on_plan)
		policy->observer.on_plan(policy->observer.context, policy->diagnosis, route->trial,
					 scheduler_runs_left(policy->diagnosis->scheduler));
}

/* The verified route with the proposal in one step, if that loses less than `held`; else NULL. */
static Route *try_revision(Policy *policy, const Route *held, guint index, const Proposal *proposal,
			   double share)
{
	bool follows_all = policy->effort == EFFORT_EXHAUSTIVE;
	g_autoptr(Route) revised = route_revised(held, index, proposal->changes);
	if (!follows_all && !may_beat(policy, revised, held, index))
		return NULL;
	route_run(revised, policy->diagnosis, held, index);
	if (!proposal_has_helped(proposal, revised->trial, route_step(held, index)->fault) ||
	    (!follows_all && !may_beat(policy, revised, held, index)))
		return NULL;

	g_autoptr(Route) verified = policy_secure(policy, revised);
	g_autoptr(Route) refined =
		verified ? refine_from(policy, verified, held->steps->len, share / 2) : NULL;
	return refined && may_beat(policy, refined, held, index) ? g_steal_pointer(&refined) : NULL;
}

static bool follows_revision(const Route *route, guint index)
{
	for (guint i = 0; i < index; i++)
		if (route_step(route, i)->is_revised)
			return true;
	return false;
}

static Route *refine_step(Policy *policy, Route *route, guint index, double share)
{
	Diagnosis *diagnosis = policy->diagnosis;
	Route *best = route_ref(route);
	Occasion occasion = {diagnosis,
			     route_step(route, index)->fault,
			     NULL,
			     policy->effort == EFFORT_EXHAUSTIVE,
			     follows_revision(route, index),
			     .runs = G_MAXINT};
	route_step(route, index)->is_settled = true;

	for (const Proposer *proposer = proposers; proposer->propose; proposer++) {
		if (!(proposer->traits & REFINES))
			continue;
		unsigned worth = runs_worth(policy, share * route_stake(best, index, diagnosis));
		occasion.runs = MIN(occasion.runs, worth);
		occasion.held = route_step(best, index)->remedy;

		g_autoptr(GArray) proposals = policy_proposals(policy, proposer, &occasion);
		for (guint i = 0; i < proposals->len; i++) {
			Route *better = try_revision(policy, best, index,
						     &g_array_index(proposals, Proposal, i), share);
			if (!better)
				continue;
			route_unref(best);
			best = better;
			if (share == 1 && route_stake(best, index, diagnosis) >= NEGLIGIBLE_STAKE)
				announce(policy, best);
		}
	}
	return best;
}

/*
 * A remedy that only seemed to cure a flaky failure goes, with all that came after it. Under a test
 * that is not steady, the plan in hand may have passed by luck: then there is none.
 */
static Route *sharpen_causes(Policy *policy, Route *route, guint first)
{
	for (guint i = first; i < route->steps->len; i++) {
		Fault *fault = route_step(route, i)->fault;
		if (fault->flaky)
			continue;
		if (!fault->is_directed || fault->flags->len > MOST_FLAGS_UNSHARPENED ||
		    fault_is_cheap(policy->diagnosis, fault) ||
		    runs_worth(policy, route_stake(route, i, policy->diagnosis)) > CANDIDATE_RUNS)
			flag_cause_sharpen(policy->diagnosis, fault);
		if (!fault->flaky)
			continue;

		g_autoptr(Route) before = route_cut(route, i);
		g_autoptr(Route) again = policy_run_again(policy, before, fault);
		if (again)
			return sharpen_causes(policy, again, i + 1);
		if (fault->failure->by_test) {
			g_ptr_array_insert(policy->dead_ends, 0, fault);
			return NULL;
		}
	}
	return route_ref(route);
}

static bool is_open(const Step *step)
{
	return !step->is_settled && !step->fault->flaky && !step->fault->flaw;
}

static bool find_greatest_stake(const Policy *policy, const Route *route, guint first, guint *index)
{
	double greatest = -1;
	for (guint i = first; i < route->steps->len; i++) {
		double stake = route_stake(route, i, policy->diagnosis);
		if (is_open(route_step(route, i)) && stake > greatest) {
			greatest = stake;
			*index = i;
		}
	}
	return greatest >= 0;
}

/* `share` is what is left of a stake's worth: faults behind a revision get less and less. */
static Route *refine_from(Policy *policy, Route *route, guint first, double share)
{
	Route *best = sharpen_causes(policy, route, first);
	for (guint index = 0; best && find_greatest_stake(policy, best, first, &index);) {
		g_autoptr(Route) before = best;
		best = refine_step(policy, before, index, share);
	}
	return best;
}

/* Twice the worth covers the faults behind revisions, whose shares add up to one more. */
static void limit_runs(const Policy *policy, const Route *route)
{
	Scheduler *scheduler = policy->diagnosis->scheduler;
	double runs = 0;
	for (guint i = 0; i < route->steps->len; i++)
		runs += RUNS_TO_SHARPEN +
			2.0 * runs_worth(policy, route_stake(route, i, policy->diagnosis));
	scheduler_allow_runs(scheduler, (unsigned)fmin(runs, scheduler_runs_left(scheduler)));
}

Route *policy_refine(Policy *policy, Route *route)
{
	guint index = 0;
	policy->has_plan = true;
	g_auto(Loss) loss =
		loss_of(route->trial->plan->changes, policy->diagnosis->session->facts, 0);
	if (route->steps->len && loss.changes_counts)
		diagnosis_measure_gain(policy->diagnosis, route_step(route, 0)->fault);
	limit_runs(policy, route);
	if (find_greatest_stake(policy, route, 0, &index) &&
	    runs_worth(policy, route_stake(route, index, policy->diagnosis)))
		announce(policy, route);
	return refine_from(policy, route, 0, 1);
}
