#include "job/outcome.h"

#include <math.h>

const char *mode_id(Mode mode)
{
	static const char *const ids[] = {"drop-in", "inspect", "bisect",
					  "check",   "verify",	"explain"};
	return ids[mode];
}

const char *result_id(Result result)
{
	static const char *const ids[] = {NULL, "healthy", "repaired", "unoptimized", "failed"};
	return ids[result];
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

Outcome *outcome_new(const Task *task)
{
	Outcome outcome = {
		.mode = task->mode,
		.settings = task->settings,
		.command = task->command,
		.bolt = task->bolt,
		.faults = faults_new(),
		.gain_kept = NAN,
		.work_kept = NAN,
		.demands_lost = strings_new(),
		.mistake_lines = strings_new(),
		.warnings = g_array_new(FALSE, FALSE, sizeof(Warning)),
		.other_bolts = g_array_new(FALSE, FALSE, sizeof(OtherBolt)),
	};
	g_array_set_clear_func(outcome.warnings, clear_warning);
	g_array_set_clear_func(outcome.other_bolts, clear_other_bolt);
	return g_memdup2(&outcome, sizeof outcome);
}

void outcome_free(Outcome *outcome)
{
	g_free(outcome->error);
	g_clear_pointer(&outcome->verification, verification_unref);
	g_clear_pointer(&outcome->final_verification, verification_unref);
	g_ptr_array_unref(outcome->faults);
	g_clear_pointer(&outcome->facts, facts_free);
	g_clear_pointer(&outcome->explanation, explanation_free);
	g_clear_pointer(&outcome->repair, repair_free);
	g_ptr_array_unref(outcome->demands_lost);
	g_free(outcome->mistake);
	g_free(outcome->obstacle);
	g_ptr_array_unref(outcome->mistake_lines);
	g_array_unref(outcome->warnings);
	g_array_unref(outcome->other_bolts);
	g_clear_pointer(&outcome->reproducer, reproducer_free);
	g_free(outcome->file);
	g_clear_pointer(&outcome->session, session_free);
	g_free(outcome);
}

void outcome_fail(Outcome *outcome, const GError *error)
{
	if (!error || outcome->error)
		return;
	outcome->error = g_strdup(error->message);
	outcome->result = RESULT_FAILED;
	outcome->needs_allow = 0;
	g_clear_pointer(&outcome->file, g_free);
}

void outcome_warn(Outcome *outcome, const char *id, const char *format, ...)
{
	va_list values;
	va_start(values, format);
	Warning warning = {g_strdup(id), g_strdup_vprintf(format, values), false};
	va_end(values);
	g_array_append_val(outcome->warnings, warning);
}

bool outcome_publish(const Outcome *outcome, GError **error)
{
	return !outcome->file ||
	       destination_publish(&outcome->session->destination, outcome->file, error);
}

const Footprints *outcome_footprints(const Outcome *outcome)
{
	const Verification *verification = outcome->final_verification;
	return verification && verification->footprints.input.lines ? &verification->footprints
								    : NULL;
}

bool outcome_has_shown(const Outcome *outcome, const Finding *finding)
{
	for (guint i = 0; i < outcome->faults->len; i++)
		if (((const Fault *)outcome->faults->pdata[i])->finding == finding)
			return true;
	return outcome_has_warned(outcome, finding->hazard->id);
}

bool outcome_has_warned(const Outcome *outcome, const char *id)
{
	for (guint i = 0; i < outcome->warnings->len; i++)
		if (g_str_equal(g_array_index(outcome->warnings, Warning, i).id, id))
			return true;
	return false;
}

Strings *outcome_command_words(const Outcome *outcome, const Plan *plan)
{
	g_autoptr(Arguments) spelled = plan_spell(plan, outcome->facts);
	Strings *words = arguments_words(spelled);
	g_ptr_array_insert(words, 0, g_strdup(program_name_for(outcome->bolt, spelled)));
	return words;
}
