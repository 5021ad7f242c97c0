#include "plan/plan.h"

#include "bolt/function_names.h"

Plan *plan_new(const Command *command)
{
	Plan plan = {command,	    changes_new(), g_ptr_array_copy(command->arguments, NULL, NULL),
		     strings_new(), strings_new(), NULL};
	return g_rc_box_dup(sizeof plan, &plan);
}

Plan *plan_ref(const Plan *plan)
{
	return g_rc_box_acquire((Plan *)plan);
}

static void clear(gpointer data)
{
	Plan *plan = data;
	g_ptr_array_unref(plan->changes);
	g_ptr_array_unref(plan->arguments);
	g_ptr_array_unref(plan->skipped);
	g_ptr_array_unref(plan->mends);
}

void plan_unref(Plan *plan)
{
	g_rc_box_release_full(plan, clear);
}

static void apply(Plan *plan, const Changes *changes, const ChangeKind *left_out)
{
	for (guint i = 0; i < changes->len; i++) {
		const Change *change = changes->pdata[i];
		if (change->kind != left_out && change->kind->apply(change, plan))
			g_ptr_array_add(plan->changes, change_ref(change));
	}
}

Plan *plan_without(const Plan *plan, const ChangeKind *kind)
{
	Plan *result = plan_new(plan->command);
	apply(result, plan->changes, kind);
	return result;
}

Plan *plan_with(const Plan *plan, const Changes *changes)
{
	Plan *result = plan_without(plan, NULL);
	apply(result, changes, NULL);
	return result;
}

Plan *plan_with_one(const Plan *plan, Change *change)
{
	g_autoptr(Changes) changes = changes_of(change);
	return plan_with(plan, changes);
}

Plan *plan_keeping(const Plan *plan, const Arguments *flags)
{
	g_autoptr(Changes) drops = changes_new();
	g_autoptr(Arguments) searchable = plan_searchable(plan);
	for (guint i = 0; i < searchable->len; i++)
		if (!arguments_contain(flags, searchable->pdata[i]))
			g_ptr_array_add(drops, change_dropping(searchable->pdata[i]));
	return plan_with(plan, drops);
}

Arguments *plan_searchable(const Plan *plan)
{
	Arguments *flags = g_ptr_array_new();
	for (guint i = 0; i < plan->arguments->len; i++)
		if (argument_is_searchable(plan->arguments->pdata[i]))
			g_ptr_array_add(flags, plan->arguments->pdata[i]);
	return flags;
}

static Arguments *difference(const Arguments *these, const Arguments *those)
{
	Arguments *rest = g_ptr_array_new();
	for (guint i = 0; i < these->len; i++)
		if (!arguments_contain(those, these->pdata[i]))
			g_ptr_array_add(rest, these->pdata[i]);
	return rest;
}

Arguments *plan_removed(const Plan *plan)
{
	return difference(plan->command->arguments, plan->arguments);
}

Arguments *plan_added(const Plan *plan)
{
	return difference(plan->arguments, plan->command->arguments);
}

static void add_list(Arguments *arguments, const Command *command, const char *option,
		     const Strings *entries)
{
	g_autoptr(Strings) words = function_list_words(option, entries);
	for (guint i = 0; i < words->len; i++)
		arguments_add_option(arguments, command_make(command, words->pdata[i], NULL));
}

Arguments *plan_spell(const Plan *plan, const Facts *facts)
{
	Arguments *arguments = g_ptr_array_copy(plan->arguments, NULL, NULL);
	g_autoptr(Strings) entries = strings_new();
	if (!plan->skipped->len || !facts || !functions_are_picked(arguments)) {
		for (guint i = 0; i < plan->skipped->len; i++)
			g_ptr_array_add(entries, function_pattern(plan->skipped->pdata[i]));
		add_list(arguments, plan->command, "-skip-funcs=", entries);
		return arguments;
	}

	for (guint i = arguments->len; i-- > 0;)
		if (((const Argument *)arguments->pdata[i])->traits & PICKS_FUNCTIONS)
			g_ptr_array_remove_index(arguments, i);
	g_autoptr(GHashTable) skipped = strings_as_set(plan->skipped);
	for (guint i = 0; i < facts->functions->len; i++)
		if (!g_hash_table_contains(skipped, facts_name(facts, i)))
			strings_add(entries, facts_name(facts, i));
	add_list(arguments, plan->command, "-funcs-no-regex=", entries);
	return arguments;
}

GVariant *plan_to_variant(const Plan *plan)
{
	GVariantBuilder list;
	g_variant_builder_init(&list, G_VARIANT_TYPE(PLAN_VARIANT));
	for (guint i = 0; i < plan->changes->len; i++)
		g_variant_builder_add_value(&list, change_to_variant(plan->changes->pdata[i]));
	return g_variant_builder_end(&list);
}

Plan *plan_from_variant(GVariant *variant, const Command *command)
{
	g_autoptr(Plan) plan = plan_new(command);
	for (gsize i = 0; i < g_variant_n_children(variant); i++) {
		g_autoptr(GVariant) stored = g_variant_get_child_value(variant, i);
		const char *kind = NULL;
		g_variant_get_child(stored, 0, "^&ay", &kind);
		if (g_str_equal(kind,
				"mend-output")) /* From 0.2.0. The defects call for them now. */
			continue;
		Change *change = change_from_variant(stored, command, plan->arguments);
		if (!change)
			return NULL;
		g_autoptr(Changes) changes = changes_of(change);
		apply(plan, changes, NULL);
	}
	return g_steal_pointer(&plan);
}
