/* Leaving the functions of the cause as they are. */
#include "diagnose/function_cause.h"
#include "repair/proposer.h"

/* With another repair in hand, dozens of culprits are not worth finding one by one. */
enum { CULPRITS_BESIDE_A_RIVAL = 24, CULPRITS_WITHOUT_ONE = 120 };

/*
 * On AArch64, before BOLT 22, a skipped function can keep the old address of one that moved, which
 * breaks a comparison of the two. Only a test would see that, so without one a flag goes instead.
 */
static bool is_risky(const Occasion *occasion)
{
	const Session *session = occasion->diagnosis->session;
	return occasion->held && !occasion->is_exhaustive && !session->settings->test &&
	       session->bolt->major < 22 && session->facts && session->facts->machine == EM_AARCH64;
}

/* A skip that undoes a demand cannot beat a remedy that is in hand and does not. */
static bool is_barred(const Occasion *occasion)
{
	const Facts *facts = occasion->diagnosis->session->facts;
	return occasion->held && !occasion->is_exhaustive && !occasion->may_undo_demands && facts &&
	       arguments_have_trait(facts->demands, IN_EACH_FUNCTION);
}

void propose_skipping(Occasion *occasion)
{
	Fault *fault = occasion->fault;
	if (fault->is_directed || is_risky(occasion) || is_barred(occasion) ||
	    occasion->runs <= CANDIDATE_RUNS)
		return;
	FunctionQuest quest = {occasion->runs - CANDIDATE_RUNS,
			       occasion->held ? CULPRITS_BESIDE_A_RIVAL : CULPRITS_WITHOUT_ONE,
			       .is_exhaustive = occasion->is_exhaustive};
	occasion_spend(occasion, function_cause_find(occasion->diagnosis, fault, quest));
	if (!fault->functions->len || fault->more_functions)
		return;
	Changes *changes = changes_of(change_skipping(fault->functions));
	if (fault->no_scan)
		g_ptr_array_add(changes, change_adding(fault->no_scan));
	occasion_propose(occasion, (Proposal){changes, .is_sure = true});
}

void propose_skipping_class(Occasion *occasion)
{
	if (!occasion->fault->crowd_class->len)
		return;
	g_autoptr(Changes) skip = changes_of(change_skipping(occasion->fault->crowd_class));
	if (!occasion->held || !cost_of(skip, occasion->diagnosis->session->facts, 0).skips_most)
		occasion_propose(occasion, (Proposal){.changes = g_steal_pointer(&skip)});
}

/* The other half of a pair may be cheaper: one caller, say, in place of all its callees. */
void propose_skipping_partner(Occasion *occasion)
{
	Fault *fault = occasion->fault;
	if (!fault->functions->len || fault->is_directed || is_risky(occasion) ||
	    is_barred(occasion))
		return;
	unsigned price = g_bit_storage(occasion->diagnosis->session->facts->functions->len) + 2;
	if (occasion->runs < price + CANDIDATE_RUNS)
		return;
	occasion_spend(occasion, price);

	function_sets_find(occasion->diagnosis, fault, 1);
	const Strings *set = fault->function_sets->len ? fault->function_sets->pdata[0] : NULL;
	for (guint i = 0; set && i < set->len; i++) {
		g_autoptr(Strings) partner =
			strings_from((const char *const[]){set->pdata[i], NULL});
		if (!strings_contain(fault->functions, set->pdata[i]))
			occasion_propose(occasion, (Proposal){.changes = changes_of(
								      change_skipping(partner))});
	}
}
