/* Giving BOLT a mended copy of an input, or mending what it wrote. */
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

/* Its names are the mend's id and what it does. */
static bool apply_to_output(const Change *change, Plan *plan)
{
	if (change->names->len != 2 || strings_contain(plan->output_mends, change->names->pdata[0]))
		return false;
	strings_add(plan->output_mends, change->names->pdata[0]);
	return true;
}

static char *describe_for_output(const Change *change, const Facts *facts G_GNUC_UNUSED)
{
	return g_strdup(change->names->pdata[1]);
}

static void weigh_nothing(const Change *change G_GNUC_UNUSED, const Facts *facts G_GNUC_UNUSED,
			  Loss *loss G_GNUC_UNUSED)
{
}

const ChangeKind mends_output = {"mend-output", apply_to_output, describe_for_output,
				 weigh_nothing};

Change *change_mending_output(const char *mend, const char *cure)
{
	Strings *names = strings_from((const char *const[]){mend, cure, NULL});
	return change_new((Change){&mends_output, .names = names});
}
