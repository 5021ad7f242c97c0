/* A mended copy of an input that has a flaw. */
#include "mend/mend.h"
#include "repair/proposer.h"

void propose_mends(Occasion *occasion)
{
	const Facts *facts = occasion->diagnosis->session->facts;
	const Plan *plan = occasion->fault->plan;
	if (occasion->diagnosis->session->settings->never_mends)
		return;
	for (guint i = 0; facts && i < facts->flaws->len; i++) {
		const Flaw *flaw = &g_array_index(facts->flaws, Flaw, i);
		const Mend *mend = mend_named(flaw->mend);
		const char *flag = mend->flag;
		if (!mend->needs_hazard && !strings_contain(plan->mends, flaw->mend) &&
		    (!flag || arguments_enable(plan->arguments, flag)))
			occasion_propose(
				occasion,
				(Proposal){changes_of(change_mending(flaw->mend)), .flaw = flaw});
	}
}

/* The flaw is BOLT's, so the input takes no blame. */
void propose_withholding_debug_info(Occasion *occasion)
{
	const Session *session = occasion->diagnosis->session;
	const Fault *fault = occasion->fault;
	const char *mend = withheld_debug_info_mend.id;
	if (!session->settings->never_mends && fault_debug_flag(fault) &&
	    facts_flaw(session->facts, mend) && !strings_contain(fault->plan->mends, mend))
		occasion_propose(occasion, (Proposal){.changes = changes_of(change_mending(mend))});
}
