/* Giving BOLT a mended copy of an input. */
#include "plan/cost.h"

static bool apply(const Change *change, Plan *plan)
{
	const char *mend = change->names->pdata[0];
	if (!mend || strings_contain(plan->mends, mend))
		return false;
	strings_add(plan->mends, mend);
	return true;
}

static char *describe(const Change *change, const Facts *facts)
{
	const Flaw *flaw = facts_flaw(facts, change->names->pdata[0]);
	return g_strdup(flaw ? flaw->cure : change->names->pdata[0]);
}

static void weigh(const Change *change, const Facts *facts, Loss *loss)
{
	const Flaw *flaw = facts_flaw(facts, change->names->pdata[0]);
	if (flaw && flaw->loss)
		strings_add(loss->input_losses, flaw->loss);
}

const ChangeKind mends_input = {"mend", apply, describe, weigh};

Change *change_mending(const char *mend)
{
	Strings *names = strings_from((const char *const[]){mend, NULL});
	return change_new((Change){&mends_input, .names = names});
}
