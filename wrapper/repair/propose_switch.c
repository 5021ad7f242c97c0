/* Turning off something that BOLT does by default. */
#include "diagnose/pass_cause.h"
#include "repair/proposer.h"

enum { SEARCH_RUNS = 6 };

/* A switch loses layout, so it can only beat a remedy that does too. */
static bool may_improve(const Occasion *occasion)
{
	return !occasion->held || occasion->is_exhaustive ||
	       cost_of(occasion->held, occasion->diagnosis->session->facts, 0).layout_lost;
}

void propose_switches(Occasion *occasion)
{
	bool is_named =
		occasion->fault->is_directed && occasion->fault->failure->kind == KIND_ERROR;
	if (is_named || !may_improve(occasion) || occasion->runs < SEARCH_RUNS + CANDIDATE_RUNS)
		return;
	occasion_spend(occasion, SEARCH_RUNS);
	g_autoptr(Arguments) switches = pass_cause_find(occasion->diagnosis, occasion->fault);
	for (guint i = 0; i < switches->len; i++)
		occasion_propose(occasion, (Proposal){changes_of(change_adding(switches->pdata[i])),
						      .is_sure = true});
}

void propose_broad_switches(Occasion *occasion)
{
	const Diagnosis *diagnosis = occasion->diagnosis;
	const Fault *fault = occasion->fault;
	g_autoptr(Plan) cause = fault_cause_plan(fault);
	for (const DefaultPass *pass = cause->command->tool->default_passes; pass->name; pass++) {
		const Argument *off = pass->broad ? pass_switch(diagnosis, fault, pass) : NULL;
		g_autoptr(Plan) plan = off ? plan_with_one(cause, change_adding(off)) : NULL;
		/* It hides a fault of some functions, and is not that fault's cause. */
		bool is_cause = !fault->functions->len && !fault->crowd;
		if (plan && diagnosis_ask(diagnosis, fault, plan) == VERDICT_PASS)
			occasion_propose(occasion,
					 (Proposal){changes_of(change_adding(off)), true,
						    .default_pass = is_cause ? pass->name : NULL});
	}
}
