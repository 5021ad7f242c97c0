/* Letting another installed BOLT make the output. */
#include "plan/cost.h"

static bool apply(const Change *change, Plan *plan)
{
	if (change->names->len != 1 || plan->bolt)
		return false;
	plan->bolt = change->names->pdata[0];
	return true;
}

static char *describe(const Change *change, const Facts *facts G_GNUC_UNUSED)
{
	return g_strconcat("use ", change->names->pdata[0], NULL);
}

static void weigh(const Change *change G_GNUC_UNUSED, const Facts *facts G_GNUC_UNUSED, Loss *loss)
{
	loss->cost.flag_changes++;
	loss->changes_counts = true;
}

const ChangeKind uses_bolt = {"bolt", apply, describe, weigh};

Change *change_using_bolt(const char *name)
{
	return change_new(
		(Change){&uses_bolt, .names = strings_from((const char *const[]){name, NULL})});
}
