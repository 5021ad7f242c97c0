#include "repair/proposer.h"

/* A fault that an earlier remedy brought about may have gone with that remedy. */
static void propose_nothing(Occasion *occasion)
{
	if (occasion->has_new_context)
		occasion_propose(occasion, (Proposal){.changes = changes_new()});
}

/* To secure, the coarsest comes first; to refine, the one that can win most. */
const Proposer proposers[] = {
	{propose_mends, SECURES},
	{propose_dropping_last, SECURES},
	{propose_dropping_any, SECURES | NEEDS_MINIMAL},
	{propose_withholding_debug_info, SECURES | REFINES | NEEDS_MINIMAL},
	{propose_switches, SECURES | NEEDS_MINIMAL},
	{propose_skipping, SECURES | REFINES | NEEDS_MINIMAL},
	{propose_skipping_class, SECURES | REFINES},
	{propose_skipping_partner, REFINES},
	{propose_dropping_any, REFINES},
	{propose_weakening, REFINES},
	{propose_switches, REFINES},
	{propose_nothing, REFINES},
	{propose_other_bolts, SECURES | REFINES},
	{propose_broad_switches, SECURES | NEEDS_MINIMAL},
	{0},
};

void occasion_spend(Occasion *occasion, unsigned runs)
{
	occasion->runs -= MIN(runs, occasion->runs);
}

void occasion_propose(Occasion *occasion, Proposal proposal)
{
	if (occasion->runs < CANDIDATE_RUNS) {
		g_ptr_array_unref(proposal.changes);
		return;
	}
	occasion_spend(occasion, CANDIDATE_RUNS);
	g_array_append_val(occasion->proposals, proposal);
}
