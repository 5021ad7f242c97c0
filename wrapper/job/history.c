#include "job/history.h"

#define KEY "plan"
/* The plan, the flags, plain. The other members are written empty, and never read. */
#define UNUSED_LIST "a((uuibayayayaayaayubayuuay)aaybaayayaaybuaaay)"
#define TYPE "(" PLAN_VARIANT "aaybayud" UNUSED_LIST ")"

/* Each argument as its place among the user's (or -1) and its new word; skips; mends; flags. */
#define FIRST_KEY "repair"
#define FIRST_TYPE "((a(iay)aayu)aay)"

static void read_current(GVariant *stored, const Command *command, History *history)
{
	g_autoptr(GVariant) plan = NULL;
	g_autoptr(GVariant) flags = NULL;
	gboolean plain = FALSE;
	g_variant_get(stored, "(@*@*b****)", &plan, &flags, &plain, NULL, NULL, NULL, NULL);
	*history = (History){plan_from_variant(plan, command), strings_from_variant(flags), plain};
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
	g_autoptr(History) history = g_new0(History, 1);

	if (current)
		read_current(current, session->command, history);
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

	g_free(history);
}

void history_write(Cache *cache, const Trial *verified, const GPtrArray *faults)
{
	Records *records = cache_history(cache);
	g_autoptr(Strings) flags = strings_new();
	bool took_a_search = false;
	for (guint i = 0; i < faults->len; i++) {
		const Fault *fault = faults->pdata[i];
		g_autoptr(Strings) texts = fault_flag_texts(fault);
		strings_add_all(flags, texts);
		took_a_search |= !fault->is_directed;
	}
	/* What the defects name is found again at once, and differs with each profile. */
	if (took_a_search)
		records_put(records, KEY,
			    g_variant_new(
				    "(@*@*b^ayud" UNUSED_LIST ")", plan_to_variant(verified->plan),
				    strings_to_variant(flags), verified->plain, "", 0, 0.0, NULL));
}
