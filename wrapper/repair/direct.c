/* Before any search: the remedies that the faults of one run name, all in one plan. */
#include "diagnose/flag_cause.h"
#include "diagnose/mended.h"
#include "repair/policy.h"
#include "repair/preview.h"

typedef struct {
	Fault *fault;
	GArray *proposals; /* The first is the one that is being tried. */
} Lead;

static void clear_lead(gpointer lead)
{
	g_array_unref(((Lead *)lead)->proposals);
}

static const Proposal *first_proposal(const Lead *lead)
{
	return &g_array_index(lead->proposals, Proposal, 0);
}

static void add_lead(Policy *policy, GArray *leads, const Trial *trial, const Failure *failure,
		     Fault *previous)
{
	Diagnosis *diagnosis = policy->diagnosis;
	Trial seen = *trial;
	seen.failure = (Failure *)failure;
	Fault *fault = diagnosis_add_fault(diagnosis, &seen, previous);
	Occasion occasion = {diagnosis, fault, .runs = scheduler_runs_left(diagnosis->scheduler)};
	Lead lead = {fault, policy_proposals(policy, &(Proposer){propose_directly, NAMES_DEFECTS},
					     &occasion)};
	if (lead.proposals->len)
		g_array_append_val(leads, lead);
	else
		clear_lead(&lead);
}

static void add_defects(Policy *policy, GArray *leads, const Trial *trial, Fault *previous)
{
	g_autoptr(GPtrArray) failures = verification_failures(trial->verification);
	for (guint i = 0; i < failures->len; i++)
		add_lead(policy, leads, trial, i ? failures->pdata[i] : trial->failure, previous);
}

/* For the one lead of a run that wrote nothing. */
static void add_hidden_defects(Policy *policy, GArray *leads, const Route *route)
{
	Lead crash = g_array_index(leads, Lead, 0);
	g_autoptr(Plan) cured = plan_with(route->trial->plan, first_proposal(&crash)->changes);
	const Trial *preview =
		first_proposal(&crash)->flaw ? preview_trial(policy->diagnosis, cured) : NULL;
	if (!preview)
		return;
	flag_cause_prefetch(policy->diagnosis, crash.fault);
	preview = scheduler_await(policy->diagnosis->scheduler, preview, NULL);
	if (!preview->verification || !preview->failure)
		return;
	/* Its defects are the whole plan's, and are sought with that. */
	Trial seen = *preview;
	seen.plan = cured;
	add_defects(policy, leads, &seen, crash.fault);
	mended_faults_prefetch(policy->diagnosis, &seen, crash.fault);
}

static GArray *list_leads(Policy *policy, const Route *route)
{
	const Trial *trial = route->trial;
	GArray *leads = g_array_new(FALSE, FALSE, sizeof(Lead));
	g_array_set_clear_func(leads, clear_lead);
	if (trial->verification && !trial->failure->by_test)
		add_defects(policy, leads, trial, route_last_fault(route));
	else
		add_lead(policy, leads, trial, trial->failure, route_last_fault(route));
	if (leads->len && trial->failure->kind == KIND_CRASH)
		add_hidden_defects(policy, leads, route);
	return leads;
}

/* A remedy for some functions has helped when one of them is cured, whatever else shows now. */
static bool has_helped(const Fault *fault, const Trial *trial)
{
	if (!fault->verification || !trial->verification || fault->failure->by_test)
		return trial_verdict(trial, fault->failure) != VERDICT_SAME &&
		       (!trial->failure || trial->failure->blame == BLAME_BOLT);

	g_autoptr(Failure) left = verification_failure(trial->verification, fault->failure);
	if (!left || !failure_is_same(left, fault->failure))
		return true;
	g_autoptr(Strings) before =
		verification_functions(fault->verification, failure_defect(left));
	g_autoptr(Strings) after =
		verification_functions(trial->verification, failure_defect(left));
	g_autoptr(GHashTable) still = strings_as_set(after);
	for (guint i = 0; i < before->len; i++)
		if (!g_hash_table_contains(still, before->pdata[i]))
			return true;
	return false;
}

/* Moves on from each proposal that has not helped. Returns whether all did. */
static bool weed(GArray *leads, const Trial *trial)
{
	bool have_helped = true;
	for (guint i = leads->len; i-- > 0;) {
		const Lead *lead = &g_array_index(leads, Lead, i);
		if (has_helped(lead->fault, trial))
			continue;
		have_helped = false;
		if (!g_array_remove_index(lead->proposals, 0)->len)
			g_array_remove_index(leads, i);
	}
	return have_helped;
}

static void note_cure(Policy *policy, const Lead *lead)
{
	Fault *fault = lead->fault;
	const Change *change = first_proposal(lead)->changes->pdata[0];
	fault->is_directed = true;
	flag_cause_attribute(policy->diagnosis, fault);
	fault->flaw = first_proposal(lead)->flaw;
	if (change->kind == &skips_functions)
		strings_add_all(fault->functions, change->names);
}

static Route *route_with(Policy *policy, const Route *route, const GArray *leads)
{
	Route *next = route_cut(route, route->steps->len);
	guint dearest = route->steps->len;
	for (guint i = 0; i < leads->len; i++) {
		const Lead *lead = &g_array_index(leads, Lead, i);
		Changes *remedy = first_proposal(lead)->changes;
		if (cost_of(remedy, policy->diagnosis->session->facts, 0).skipped)
			dearest = next->steps->len;
		route_add(next, lead->fault, remedy);
		flag_cause_prefetch(policy->diagnosis, lead->fault);
	}
	route_run(next, policy->diagnosis, route, dearest);
	return next;
}

Route *policy_secure_directly(Policy *policy, const Route *route)
{
	g_autoptr(GArray) leads = list_leads(policy, route);
	Route *verified = NULL;
	bool have_helped = false;
	while (leads->len) {
		g_autoptr(Route) next = route_with(policy, route, leads);
		if (next->trial->state != TRIAL_DONE)
			break;
		if (!weed(leads, next->trial))
			continue;
		have_helped = true;
		verified = policy_secure(policy, next);
		break;
	}

	/* What does not come again was cured by luck. */
	for (guint i = 0; have_helped && i < leads->len; i++) {
		note_cure(policy, &g_array_index(leads, Lead, i));
		if (g_array_index(leads, Lead, i).fault->flaky)
			g_clear_pointer(&verified, route_unref);
	}
	return verified;
}
