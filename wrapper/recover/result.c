#include "recover/result.h"

#include <math.h>

const char *mode_id(Mode mode)
{
	static const char *const ids[] = {"drop-in", "inspect", "bisect", "check", "explain"};
	return ids[mode];
}

const char *outcome_id(Outcome outcome)
{
	static const char *const ids[] = {NULL, "healthy", "repaired", "unoptimized", "failed"};
	return ids[outcome];
}

static void clear_warning(gpointer warning)
{
	g_free(((Warning *)warning)->id);
	g_free(((Warning *)warning)->message);
}

static void clear_other_bolt(gpointer other)
{
	g_free(((OtherBolt *)other)->name);
	g_free(((OtherBolt *)other)->failure);
}

void result_init(Result *result, Mode mode, const Settings *settings)
{
	*result = (Result){.mode = mode, .settings = settings, .gain_kept = NAN};
	result->faults = g_ptr_array_new();
	result->mistake_lines = strings_new();
	result->warnings = g_array_new(FALSE, FALSE, sizeof(Warning));
	result->other_bolts = g_array_new(FALSE, FALSE, sizeof(OtherBolt));
	g_array_set_clear_func(result->warnings, clear_warning);
	g_array_set_clear_func(result->other_bolts, clear_other_bolt);
}

static void repair_free(Repair *repair)
{
	Strings *lists[] = {repair->removed,	   repair->added,     repair->skipped,
			    repair->input_changes, repair->arguments, repair->flags};
	for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
		g_ptr_array_unref(lists[i]);
	g_free(repair);
}

void result_clear(Result *result)
{
	g_ptr_array_unref(result->faults);
	g_clear_pointer(&result->repair, repair_free);
	g_free(result->mistake);
	g_ptr_array_unref(result->mistake_lines);
	g_array_unref(result->warnings);
	g_array_unref(result->other_bolts);
	g_clear_pointer(&result->bundled, config_unref);
	g_free(result->cut_profile);
}

void result_warn(Result *result, const char *id, const char *format, ...)
{
	va_list values;
	va_start(values, format);
	Warning warning = {g_strdup(id), g_strdup_vprintf(format, values)};
	va_end(values);
	g_array_append_val(result->warnings, warning);
}

bool result_has_shown(const Result *result, const Finding *finding)
{
	for (guint i = 0; i < result->faults->len; i++)
		if (((const Fault *)result->faults->pdata[i])->finding == finding)
			return true;
	for (guint i = 0; i < result->warnings->len; i++)
		if (g_str_equal(g_array_index(result->warnings, Warning, i).id,
				finding->hazard->id))
			return true;
	return false;
}

void result_set_repair(Result *result, const Rig *rig, const Trial *verified)
{
	const Config *config = verified->config;
	g_autoptr(Arguments) removed = config_removed(config, rig->command);
	g_autoptr(Arguments) added = config_added(config, rig->command);
	g_autoptr(Arguments) spelled = config_spell(config, rig->command, rig->facts);
	Repair *repair = result->repair = g_new0(Repair, 1);
	*repair = (Repair){.removed = arguments_texts(removed),
			   .added = arguments_texts(added),
			   .skipped = g_ptr_array_ref(config->skipped),
			   .input_changes = strings_new(),
			   .arguments = arguments_words(spelled),
			   .flags = strings_new(),
			   .loss = loss_of(rig, config, verified->gain),
			   .tested = verified->tested};
	for (Mend mend = 0; mend < MEND_COUNT; mend++)
		if (config->mends & 1U << mend)
			strings_add(repair->input_changes, rig->facts->mends[mend]);
	for (guint i = 0; i < spelled->len; i++) {
		const Argument *argument = spelled->pdata[i];
		if (*argument->name && !argument_is_main_file(rig->command, argument))
			strings_add_all(repair->flags, argument->words);
	}
}

Strings *result_command_words(const Result *result, const Config *config)
{
	g_autoptr(Arguments) spelled = config_spell(config, result->command, result->facts);
	Strings *words = arguments_words(spelled);
	g_ptr_array_insert(words, 0, g_strdup(program_name_for(result->bolt, spelled)));
	return words;
}
