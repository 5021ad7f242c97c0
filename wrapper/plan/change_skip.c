/* Leaving functions as they are. */
#include "bolt/function_names.h"
#include "plan/cost.h"

static bool apply(const Change *change, Plan *plan)
{
	guint before = plan->skipped->len;
	g_autoptr(GHashTable) known = strings_as_set(plan->skipped);
	for (guint i = 0; i < change->names->len; i++)
		if (!g_hash_table_contains(known, change->names->pdata[i]))
			strings_add(plan->skipped, change->names->pdata[i]);
	return plan->skipped->len > before;
}

static char *describe(const Change *change, const Facts *facts G_GNUC_UNUSED)
{
	g_autofree char *names = functions_readable(change->names);
	return g_strdup_printf("skip function%s %s", plural(change->names->len), names);
}

static void weigh(const Change *change, const Facts *facts, Loss *loss)
{
	loss->changes_counts = true;
	loss->cost.skipped += change->names->len;
	loss_leave_functions(loss, facts, change->names->len, " in the skipped functions");
	for (guint i = 0, index = 0; facts && i < change->names->len; i++) {
		if (!facts_find(facts, change->names->pdata[i], &index))
			continue;
		loss->skipped_samples += (double)facts_function(facts, index)->samples;
		loss->skipped_profiled += facts_function(facts, index)->samples > 0;
	}
}

const ChangeKind skips_functions = {"skip", apply, describe, weigh};

Change *change_skipping(const Strings *functions)
{
	Strings *names = strings_new();
	strings_add_all(names, functions);
	return change_new((Change){&skips_functions, .names = names});
}
