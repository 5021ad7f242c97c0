#include "facts/hazard.h"

#include <string.h>

#include "bolt/function_names.h"
#include "bolt/spelling.h"

enum { FITS_KIND = 1, FITS_STAGE = 10, FITS_PASS = 20, FITS_LOG = 100 };

Finding *finding_new(const Hazard *hazard)
{
	Finding *finding = g_new0(Finding, 1);
	*finding = (Finding){hazard, hazard->level, .flags = g_ptr_array_new(),
			     .functions = strings_new()};
	return finding;
}

void finding_free(Finding *finding)
{
	g_free(finding->detail);
	g_ptr_array_unref(finding->flags);
	g_ptr_array_unref(finding->functions);
	g_free(finding);
}

static bool collect_any(const char *alternatives, const Arguments *arguments, Arguments *found)
{
	guint before = found->len;
	g_auto(GStrv) patterns = g_strsplit(alternatives, "|", -1);
	for (guint i = 0; i < arguments->len; i++) {
		Argument *argument = arguments->pdata[i];
		for (char **pattern = patterns; *pattern; pattern++)
			if (!argument->overridden_by && argument_is_on(argument) &&
			    spelling_matches(argument, *pattern))
				g_ptr_array_add(found, argument);
	}
	return found->len > before;
}

/* The conditions that need no input file. What is unknown does not rule a hazard out. */
static Finding *meet_conditions(const Hazard *hazard, const Command *command, unsigned version,
				unsigned machine)
{
	if (version && (version < hazard->since || (hazard->until && version > hazard->until)))
		return NULL;
	if (machine && hazard->machine && machine != hazard->machine)
		return NULL;
	g_autoptr(Finding) finding = finding_new(hazard);
	g_auto(GStrv) groups = g_strsplit(hazard->flags && command ? hazard->flags : "", " ", -1);
	for (char **group = groups; command && *group; group++)
		if (!collect_any(*group, command->arguments, finding->flags))
			return NULL;
	if (!version && (hazard->since || hazard->until))
		finding->level = MIN(finding->level, LEVEL_WARNING);
	return g_steal_pointer(&finding);
}

bool hazard_can_be_forestalled(const Hazard *hazard)
{
	return hazard->mend && !hazard->is_mended_first && hazard->flags &&
	       (hazard->kinds & 1U << KIND_CRASH);
}

bool hazards_may_be_forestalled(const Command *command, unsigned version)
{
	size_t count = 0;
	const Hazard *table = hazard_table(&count);
	for (const Hazard *hazard = table; hazard < table + count; hazard++) {
		g_autoptr(Finding) finding = hazard_can_be_forestalled(hazard)
						     ? meet_conditions(hazard, command, version, 0)
						     : NULL;
		if (finding)
			return true;
	}
	return false;
}

static int compare_levels(gconstpointer left, gconstpointer right)
{
	return (int)(*(Finding *const *)right)->level - (int)(*(Finding *const *)left)->level;
}

GPtrArray *hazards_evaluate(const Inputs *inputs)
{
	size_t count = 0;
	const Hazard *table = hazard_table(&count);
	GPtrArray *findings = g_ptr_array_new_with_free_func((GDestroyNotify)finding_free);
	unsigned machine = inputs->elf ? inputs->elf->machine : EM_NUM;
	for (const Hazard *hazard = table; hazard < table + count; hazard++) {
		g_autoptr(Finding) finding =
			meet_conditions(hazard, inputs->command, inputs->bolt->major, machine);
		if (finding && (!hazard->test || hazard->test(inputs, finding)))
			g_ptr_array_add(findings, g_steal_pointer(&finding));
	}
	g_ptr_array_sort(findings, compare_levels);
	return findings;
}

static bool log_fits(const Hazard *hazard, const Failure *failure)
{
	for (guint i = 0; hazard->log && i < failure->errors->len; i++)
		if (strstr(failure->errors->pdata[i], hazard->log))
			return true;
	return hazard->log && strstr(failure->message, hazard->log);
}

/* 0 when the finding cannot explain the failure. */
static unsigned fit(const Finding *finding, const Failure *failure)
{
	const Hazard *hazard = finding->hazard;
	const Position *position = &failure->position;
	if (!(hazard->kinds & 1U << failure->kind) &&
	    !hazard_names_defect(hazard, failure_defect(failure)))
		return 0;
	if (log_fits(hazard, failure) ||
	    (hazard->defect ? failure_defect(failure) == hazard->defect
			    : hazard_names_defect(hazard, failure_defect(failure))))
		return FITS_LOG;
	if (failure->kind == KIND_ERROR)
		return 0; /* BOLT said what is wrong, and it is something else. */
	for (guint i = 0; position->pass && i < finding->flags->len; i++)
		if (g_strcmp0(((const Argument *)finding->flags->pdata[i])->pass, position->pass) ==
			    0 &&
		    hazard->stage == STAGE_PASSES)
			return FITS_PASS;
	if (hazard->stage == STAGE_UNKNOWN || position->stage == STAGE_UNKNOWN)
		return FITS_KIND;
	if (hazard->stage == position->stage)
		return FITS_STAGE;
	/* Without -v=1 a run may have got further than its last line shows, but never less far. */
	return !position->verbose && hazard->stage > position->stage ? FITS_KIND : 0;
}

static int compare_fits(gconstpointer left, gconstpointer right, gpointer failure)
{
	return (int)fit(*(Finding *const *)right, failure) -
	       (int)fit(*(Finding *const *)left, failure);
}

GPtrArray *findings_fitting(const GPtrArray *findings, const Failure *failure)
{
	GPtrArray *fitting = g_ptr_array_new();
	for (guint i = 0; i < findings->len; i++)
		if (fit(findings->pdata[i], failure))
			g_ptr_array_add(fitting, findings->pdata[i]);
	g_ptr_array_sort_with_data(fitting, compare_fits, (gpointer)failure);
	return fitting;
}

Finding *hazard_consider(const Hazard *hazard, const Clues *clues)
{
	return meet_conditions(hazard, clues->command, clues->version, clues->machine);
}

static bool frames_have(const Strings *frames, const char *name)
{
	for (guint i = 0; frames && name && i < frames->len; i++)
		if (strstr(frames->pdata[i], name))
			return true;
	return false;
}

static bool needs_flag_among(const Finding *finding, const char *names)
{
	g_auto(GStrv) each = g_strsplit(names, " ", -1);
	for (guint i = 0; i < finding->flags->len; i++)
		if (g_strv_contains((const char *const *)each,
				    ((const Argument *)finding->flags->pdata[i])->name))
			return true;
	return false;
}

/* 0 unless the log sets it apart from other faults. */
static unsigned fit_to_clues(const Finding *finding, const Clues *clues)
{
	const Hazard *hazard = finding->hazard;
	if (frames_have(clues->frames, hazard->frame))
		return FITS_LOG;
	unsigned fitting = fit(finding, clues->failure);
	if (fitting == FITS_LOG && !hazard->frame)
		return fitting;

	/* With no words of its own, the log must show every condition, and the place must agree. */
	bool is_shown = finding->flags->len && (!hazard->machine || clues->machine) &&
			(!hazard->until || clues->version);
	if (clues->names_place)
		return is_shown && fitting && hazard->stage == STAGE_PASSES &&
				       clues->acting_flags &&
				       needs_flag_among(finding, clues->acting_flags)
			       ? FITS_PASS
			       : 0;
	/* Without -v=1, a crash in the passes or after them may follow any earlier line. */
	bool has_place = hazard->stage != STAGE_UNKNOWN || clues->failure->kind == KIND_MEMORY;
	return is_shown && has_place ? fitting : 0;
}

GPtrArray *hazards_suspect(const Clues *clues)
{
	size_t count = 0;
	const Hazard *table = hazard_table(&count);
	GPtrArray *suspects = g_ptr_array_new_with_free_func((GDestroyNotify)finding_free);
	unsigned best = FITS_KIND;
	for (const Hazard *hazard = table; hazard < table + count; hazard++) {
		g_autoptr(Finding) finding = hazard_consider(hazard, clues);
		unsigned fitting = finding ? fit_to_clues(finding, clues) : 0;
		if (fitting > best)
			g_ptr_array_set_size(suspects, 0);
		if (fitting >= best)
			g_ptr_array_add(suspects, g_steal_pointer(&finding));
		best = MAX(best, fitting);
	}
	return suspects;
}

Strings *finding_flag_texts(const Finding *finding)
{
	Strings *texts = arguments_texts(finding->flags);
	const char *needed = finding->hazard->flags;
	g_auto(GStrv) groups = g_strsplit(needed && !texts->len ? needed : "", " ", -1);
	for (char **group = groups; *group; group++)
		strings_addf(texts, "-%.*s", (int)strcspn(*group, "|"), *group);
	return texts;
}

char *finding_message(const Finding *finding)
{
	enum { FUNCTIONS_SHOWN = 6 };
	GString *message = g_string_new(finding->hazard->cause);
	if (finding->detail)
		g_string_append_printf(message, " Here: %s.", finding->detail);
	for (guint i = 0; i < MIN(finding->functions->len, FUNCTIONS_SHOWN); i++) {
		g_autofree char *name = function_readable(finding->functions->pdata[i]);
		g_string_append_printf(message, "%s%s", i ? ", " : " Functions: ", name);
	}
	if (finding->functions->len > FUNCTIONS_SHOWN)
		g_string_append_printf(message, " and %u more",
				       finding->functions->len - FUNCTIONS_SHOWN);
	if (finding->functions->len)
		g_string_append_c(message, '.');
	return g_string_free(message, FALSE);
}

char *hazard_url(const Hazard *hazard)
{
	if (!hazard->upstream)
		return NULL;
	return g_strdup_printf("https://github.com/%s/issues/%s",
			       g_str_has_prefix(hazard->upstream, "llvm") ? "llvm/llvm-project"
									  : "python/cpython",
			       text_after(hazard->upstream, "#"));
}
