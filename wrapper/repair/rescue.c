#include "repair/rescue.h"

#include "diagnose/function_cause.h"
#include "diagnose/mended.h"
#include "repair/policy.h"

/* A search may cost as many runs as half of the gain is worth, within these bounds. */
enum { LEAST_RUNS = 100, MOST_RUNS = 1000, EXHAUSTIVE_RUNS = 5000 };
enum { LAST_RESORT_RUNS = 40, SETS_LISTED = 8 };

static unsigned run_limit(const Policy *policy)
{
	if (policy->effort == EFFORT_EXHAUSTIVE)
		return EXHAUSTIVE_RUNS;
	return (unsigned)CLAMP(50 * policy_runs_per_percent(policy), LEAST_RUNS, MOST_RUNS);
}

static Route *search_from(Policy *policy, Route *route)
{
	g_autoptr(Route) verified = policy_secure(policy, route);
	if (!verified || policy->effort == EFFORT_QUICK)
		return g_steal_pointer(&verified);
	return policy_refine(policy, verified);
}

/* NULL unless the fault needs -update-debug-sections. */
static Route *search_without_debug_info(Policy *policy, const Plan *plan, Fault *fault)
{
	const Argument *flag = fault_debug_flag(fault);
	if (!flag)
		return NULL;
	g_autoptr(Plan) start = plan_with_one(plan, change_dropping(flag));
	g_autoptr(Route) route = route_new(start, fault);
	route_run(route, policy->diagnosis, NULL, 0);
	return search_from(policy, route);
}

/* From the start, since some of the remedies on the way were needed only for debug info. */
static Route *give_up_debug_info(Policy *policy, const Plan *own)
{
	Scheduler *scheduler = policy->diagnosis->scheduler;
	scheduler_allow_runs(scheduler, MAX(scheduler_runs_left(scheduler), LAST_RESORT_RUNS));

	/* The deepest may be flaky, and blame nothing. */
	for (guint i = 0; i < policy->dead_ends->len; i++)
		if (fault_debug_flag(policy->dead_ends->pdata[i]))
			return search_without_debug_info(policy, own, policy->dead_ends->pdata[i]);
	return NULL;
}

/* The dead ends are open again, since there are more remedies. */
static Route *give_up_demands(Policy *policy, Route *start)
{
	g_autoptr(GPtrArray) dead_ends = g_ptr_array_new();
	Policy wider = *policy;
	wider.dead_ends = dead_ends;
	wider.may_undo_demands = true;
	scheduler_allow_runs(policy->diagnosis->scheduler, run_limit(policy));

	Route *verified = search_from(&wider, start);
	if (!verified && dead_ends->len && !wider.refusal)
		verified = give_up_debug_info(&wider, start->start);
	policy->refusal = wider.refusal;
	return verified;
}

/* A mend that was applied before the first run may itself be what BOLT trips over. */
static Route *search_on_own_inputs(Policy *policy, const Plan *mended)
{
	g_autoptr(GPtrArray) dead_ends = g_ptr_array_new();
	g_autoptr(Plan) own = plan_new(mended->command);
	g_autoptr(Route) route = route_new(own, NULL);
	Policy fresh = *policy;
	fresh.dead_ends = dead_ends;
	Scheduler *scheduler = policy->diagnosis->scheduler;
	scheduler_allow_runs(scheduler, MAX(scheduler_runs_left(scheduler), LAST_RESORT_RUNS));
	route_run(route, policy->diagnosis, NULL, 0);
	return search_from(&fresh, route);
}

/* Debug info goes before a demand, unless the user allows only the second. */
static Route *try_last_resorts(Policy *policy, Route *start)
{
	unsigned allow = policy->diagnosis->session->settings->allow;
	bool demands_first = policy->has_spared_demands &&
			     (allow & (ALLOW_DEMANDS | ALLOW_DEBUG_INFO)) == ALLOW_DEMANDS;
	Route *verified =
		start->start->mends->len ? search_on_own_inputs(policy, start->start) : NULL;
	if (!verified && !demands_first)
		verified = give_up_debug_info(policy, start->start);
	if (!verified && policy->has_spared_demands && !policy->refusal)
		verified = give_up_demands(policy, start);
	return verified;
}

/* A fault that goes away with our own skips, or when removed flags come back, is not the user's. */
static bool is_induced(const Diagnosis *diagnosis, const Fault *fault)
{
	g_autoptr(Plan) cause = fault_cause_plan(fault);
	g_autoptr(Plan) unskipped = plan_without(cause, &skips_functions);
	if (cause->skipped->len && diagnosis_ask(diagnosis, fault, unskipped) == VERDICT_PASS)
		return true;

	g_autoptr(Arguments) removed = plan_removed(fault->plan);
	g_autoptr(Changes) additions = changes_new();
	for (guint i = 0; i < removed->len; i++)
		g_ptr_array_add(additions, change_adding(removed->pdata[i]));
	g_autoptr(Plan) restored = plan_with(cause, additions);
	return removed->len && diagnosis_ask(diagnosis, fault, restored) == VERDICT_PASS;
}

/* What only a full bisection wants to know. The list grows while it is read. */
static void explore_every_fault(Policy *policy, GPtrArray *faults)
{
	const Diagnosis *diagnosis = policy->diagnosis;
	for (guint i = 0; i < diagnosis->faults->len; i++) {
		Fault *fault = diagnosis->faults->pdata[i];
		if (!fault->flaky && !fault->flaw && fault->failure->blame == BLAME_BOLT) {
			function_sets_find(diagnosis, fault, SETS_LISTED);
			fault->induced = is_induced(diagnosis, fault);
			g_autoptr(Route) beyond =
				search_without_debug_info(policy, fault->plan, fault);
		}
		if (!fault->induced)
			faults_merge(faults, fault);
	}
}

static void list_faults(const Policy *policy, const Route *verified, GPtrArray *faults)
{
	if (!verified) {
		faults_merge_path(faults,
				  policy->dead_ends->len ? policy->dead_ends->pdata[0] : NULL);
		return;
	}
	faults_merge_path(faults, verified->origin);
	for (guint i = 0; i < verified->steps->len; i++) {
		const Step *step = route_step(verified, i);
		if (step->remedy->len || step->fault->flaky)
			faults_merge(faults, step->fault);
	}
}

/* NULL unless the failure is a known one that nothing cures. */
static Fault *incurable_fault(Diagnosis *diagnosis, const Trial *failed)
{
	const Hazard *hazard =
		failed->verification ? hazard_named(failed->failure->headline) : NULL;
	bool is_unprovable = failed->verification &&
			     (failure_defect(failed->failure) == DEFECT_UNPROVED) &&
			     verification_obstacle(failed->verification);
	if (!is_unprovable && !(hazard && hazard->has_no_cure))
		return NULL;
	Fault *fault = diagnosis_add_fault(diagnosis, failed, NULL);
	fault->minimal = fault->confirmed = true;
	diagnosis_name_fault(diagnosis, fault);
	return fault;
}

Rescue rescue_search(Diagnosis *diagnosis, const Trial *failed, Effort effort,
		     RescueObserver observer)
{
	g_autoptr(GPtrArray) dead_ends = g_ptr_array_new();
	Policy policy = {diagnosis, effort, observer, .dead_ends = dead_ends};
	scheduler_allow_runs(diagnosis->scheduler, run_limit(&policy));
	diagnosis_note_gain(diagnosis, failed);

	Fault *incurable = incurable_fault(diagnosis, failed);
	if (incurable) {
		Rescue none = {.faults = faults_new()};
		faults_merge(none.faults, incurable);
		return none;
	}

	g_autoptr(Route) start = route_new(failed->plan, NULL);
	start->trial = failed;
	g_autoptr(Route) verified = search_from(&policy, start);
	if (!verified && dead_ends->len && !policy.refusal)
		verified = try_last_resorts(&policy, start);

	Rescue rescue = {verified ? verified->trial : NULL, faults_new(),
			 verified ? NULL : policy.refusal};
	if (effort == EFFORT_EXHAUSTIVE && !rescue.refusal)
		explore_every_fault(&policy, rescue.faults);
	else
		list_faults(&policy, verified, rescue.faults);
	if (verified)
		mended_faults_attribute(diagnosis, verified->trial, rescue.faults);
	scheduler_end_guesses(diagnosis->scheduler);
	return rescue;
}

void rescue_clear(Rescue *rescue)
{
	g_clear_pointer(&rescue->faults, g_ptr_array_unref);
}
