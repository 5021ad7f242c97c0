#include "job/history.h"

#include <math.h>

#define KEY "plan"
/* The plan, the flags, plain; then the search's conditions, processed, gain_kept, the faults. */
#define TYPE "(" PLAN_VARIANT "aaybayuda" FAULT_VARIANT ")"

/* Each argument as its place among the user's (or -1) and its new word; skips; mends; flags. */
#define FIRST_KEY "repair"
#define FIRST_TYPE "((a(iay)aayu)aay)"

#define GAIN_TOLERANCE 0.01
#define FUNCTIONS_TOLERANCE 0.05

/* All but the profile that the course of a search depends on. */
static char *conditions_of(Cache *cache, const Settings *settings)
{
	return g_strdup_printf("%s %d %d %u", cache_build_key(cache), settings->quick,
			       settings->blind, settings->allow);
}

static unsigned count_processed(const Facts *facts)
{
	unsigned count = 0;
	for (guint i = 0; i < facts->functions->len; i++)
		count += facts_function(facts, i)->processed;
	return count;
}

static void read_current(GVariant *stored, const char *conditions, const Session *session,
			 History *history)
{
	g_autoptr(GVariant) plan = NULL;
	g_autoptr(GVariant) flags = NULL;
	g_autoptr(GVariant) faults = NULL;
	gboolean plain = FALSE;
	const char *stored_conditions = NULL;
	g_variant_get(stored, "(@*@*b^&ayud@*)", &plan, &flags, &plain, &stored_conditions,
		      &history->processed, &history->gain_kept, &faults);
	history->plan = plan_from_variant(plan, session->command);
	history->flags = strings_from_variant(flags);
	history->plain = plain;
	if (!g_str_equal(conditions, stored_conditions))
		return;

	g_autoptr(Plan) own = plan_new(session->command);
	for (gsize i = 0; i < g_variant_n_children(faults); i++) {
		g_autoptr(GVariant) fault = g_variant_get_child_value(faults, i);
		g_ptr_array_add(history->faults, fault_from_variant(fault, own, session->facts));
	}
}

static void add_flag_changes(GVariantIter *list, const Command *command, Changes *changes)
{
	g_autoptr(Arguments) missing = g_ptr_array_copy(command->arguments, NULL, NULL);
	gint32 place = 0;
	const char *word = NULL;
	while (g_variant_iter_next(list, "(i^&ay)", &place, &word)) {
		const Argument *given = (guint32)place < command->arguments->len
						? command->arguments->pdata[place]
						: NULL;
		g_ptr_array_remove(missing, (gpointer)given);
		if (*word == '-')
			g_ptr_array_add(changes,
					given ? change_replacing(command, given, word)
					      : change_adding(command_make(command, word, NULL)));
	}
	for (guint i = 0; i < missing->len; i++)
		if (argument_is_searchable(missing->pdata[i]))
			g_ptr_array_add(changes, change_dropping(missing->pdata[i]));
}

static void read_first_format(GVariant *stored, const Command *command, History *history)
{
	static const char *const mends[] = {"decompress", "tidy-profile"};
	g_autoptr(GVariantIter) arguments = NULL;
	g_autoptr(GVariant) skipped = NULL;
	g_autoptr(GVariant) flags = NULL;
	guint32 mend_bits = 0;
	g_variant_get(stored, "((a(iay)@aayu)@aay)", &arguments, &skipped, &mend_bits, &flags);

	g_autoptr(Changes) changes = changes_new();
	for (size_t i = 0; i < G_N_ELEMENTS(mends); i++)
		if (mend_bits & 1U << i)
			g_ptr_array_add(changes, change_mending(mends[i]));
	add_flag_changes(arguments, command, changes);
	g_autoptr(Strings) functions = strings_from_variant(skipped);
	g_ptr_array_add(changes, change_skipping(functions));

	g_autoptr(Plan) own = plan_new(command);
	history->plan = plan_with(own, changes);
	history->flags = strings_from_variant(flags);
}

static bool has_its_flaws(const Plan *plan, const Facts *facts)
{
	for (guint i = 0; i < plan->mends->len; i++)
		if (!facts_flaw(facts, plan->mends->pdata[i]))
			return false;
	return true;
}

History *history_read(Cache *cache, const Session *session)
{
	g_autoptr(GVariant) current = records_get(cache_history(cache), KEY, TYPE);
	g_autoptr(GVariant) first = records_get(cache_history(cache), FIRST_KEY, FIRST_TYPE);
	g_autofree char *conditions = conditions_of(cache, session->settings);
	g_autoptr(History) history = g_new0(History, 1);
	history->faults = faults_new();
	if (current)
		read_current(current, conditions, session, history);
	else if (first)
		read_first_format(first, session->command, history);
	bool has_its_bolt = history->plan && (!history->plan->bolt ||
					      session_other_bolt(session, history->plan->bolt));
	return has_its_bolt && has_its_flaws(history->plan, session->facts)
		       ? g_steal_pointer(&history)
		       : NULL;
}

void history_free(History *history)
{
	g_clear_pointer(&history->plan, plan_unref);
	g_clear_pointer(&history->flags, g_ptr_array_unref);
	g_ptr_array_unref(history->faults);
	g_free(history);
}

void history_write(Cache *cache, const Diagnosis *diagnosis, const Trial *verified,
		   const GPtrArray *faults, double gain_kept)
{
	/* A search that was cut goes on from the journal, a new profile has other flaws, and with
	 * one a demand may no longer have to go. */
	const Session *session = diagnosis->session;
	bool may_stand = !scheduler_tally(diagnosis->scheduler).cut_short &&
			 !verified->plan->mends->len &&
			 !cost_of(verified->plan->changes, session->facts, 0).demands_lost;
	g_autoptr(Strings) flags = strings_new();
	GVariantBuilder list;
	g_variant_builder_init(&list, G_VARIANT_TYPE("a" FAULT_VARIANT));
	for (guint i = 0; i < faults->len; i++) {
		g_autoptr(Strings) texts = fault_flag_texts(faults->pdata[i]);
		strings_add_all(flags, texts);
		if (may_stand)
			g_variant_builder_add_value(&list, fault_to_variant(faults->pdata[i]));
	}

	g_autofree char *conditions = conditions_of(cache, session->settings);
	records_put(cache_history(cache), KEY,
		    g_variant_new("(@*@*b^ayud@*)", plan_to_variant(verified->plan),
				  strings_to_variant(flags), verified->plain, conditions,
				  count_processed(session->facts), gain_kept,
				  g_variant_builder_end(&list)));
}

bool history_fits(const History *history, const Facts *facts, const Failure *failure)
{
	const Strings *skipped = history->plan->skipped;
	for (guint i = 0, index = 0; i < skipped->len; i++)
		if (!facts_find(facts, skipped->pdata[i], &index) ||
		    !facts_function(facts, index)->processed)
			return false;

	double drift = fabs((double)count_processed(facts) - history->processed);
	return history->faults->len && drift <= FUNCTIONS_TOLERANCE * history->processed &&
	       failure_is_same(((const Fault *)history->faults->pdata[0])->failure, failure);
}

bool history_holds_up(const History *history, const Repair *repair)
{
	return !(repair->gain_kept < history->gain_kept - GAIN_TOLERANCE);
}
