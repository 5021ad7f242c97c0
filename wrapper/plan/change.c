#include "plan/change.h"

static const ChangeKind *const kinds[] = {&replaces_flag,   &respells_flag, &adds_flag,
					  &skips_functions, &mends_input,   &uses_bolt};

Changes *changes_new(void)
{
	return g_ptr_array_new_with_free_func((GDestroyNotify)change_unref);
}

Changes *changes_of(Change *change)
{
	Changes *changes = changes_new();
	g_ptr_array_add(changes, change);
	return changes;
}

Change *change_new(Change fields)
{
	Change *change = g_rc_box_dup(sizeof fields, &fields);
	if (!change->names)
		change->names = strings_new();
	return change;
}

Change *change_ref(const Change *change)
{
	return g_rc_box_acquire((Change *)change);
}

static void clear(gpointer change)
{
	g_ptr_array_unref(((Change *)change)->names);
}

void change_unref(Change *change)
{
	g_rc_box_release_full(change, clear);
}

GVariant *change_to_variant(const Change *change)
{
	return g_variant_new(
		"(^ay^ay^ay@*)", change->kind->id, change->old_flag ? change->old_flag->text : "",
		change->new_flag ? change->new_flag->text : "", strings_to_variant(change->names));
}

Change *change_from_variant(GVariant *variant, const Command *command, const Arguments *arguments)
{
	const char *id = NULL, *old_text = NULL, *new_text = NULL;
	g_autoptr(GVariant) names = NULL;
	g_variant_get(variant, "(^&ay^&ay^&ay@*)", &id, &old_text, &new_text, &names);

	Change fields = {0};
	for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
		if (g_str_equal(kinds[i]->id, id))
			fields.kind = kinds[i];
	if (*old_text)
		fields.old_flag = arguments_find_text(arguments, old_text);
	if (!fields.kind || (*old_text && !fields.old_flag) || (*new_text && *new_text != '-'))
		return NULL;

	if (*new_text)
		fields.new_flag = command_make(command, new_text, fields.old_flag);
	fields.names = strings_from_variant(names);
	return change_new(fields);
}
