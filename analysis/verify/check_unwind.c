/* At every instruction of a rewritten function, the unwind rules agree with the code. */
#include "analysis/unwind/flaws.h"
#include "analysis/verify/check.h"

typedef struct {
	Comparison *comparison;
	const FunctionWork *work;
	FrameEntry original;
	bool is_for_debugger; /* The input has its rules in .debug_frame alone. */
	RowReader rules[SIDE_COUNT];
} Subject;

static void clear_subject(Subject *subject)
{
	for (Side side = 0; side < SIDE_COUNT; side++)
		row_reader_clear(&subject->rules[side]);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Subject, clear_subject)

static const FrameTables *frames_of(const Subject *subject, Side side)
{
	return exception_tables_frames(subject->work->tables[side]);
}

static FrameSurvey *survey_side(const Subject *subject, Side side)
{
	const Pairing *pairing = subject->comparison->pairing;
	const FunctionWork *work = subject->work;
	const Entry *entry =
		pairing_entry(pairing, SIDE_INPUT, work->function->routines[SIDE_INPUT]->address);
	FrameRequest request = {pairing->images[side],
				work->readers[side],
				work->tables[side],
				&work->proof->flow,
				side,
				.entry = entry->addresses[side]};

	/* Rules that only the index has lost are check_unwind_index()'s to report. */
	FrameSource fallback = side == SIDE_OUTPUT ? FRAMES_IN_SECTION : FRAMES_AT_RUN_TIME;
	return frame_survey(request, subject->is_for_debugger ? FRAMES_FOR_DEBUGGER : fallback);
}

/* The last that the proof has paired up to an address of the output; else zeros. */
static Match match_until(const Proof *proof, uint64_t address)
{
	Match last = {0};
	for (guint i = 0; proof->matches && i < proof->matches->len; i++) {
		Match match = g_array_index(proof->matches, Match, i);
		if (match.addresses[SIDE_OUTPUT] <= address &&
		    match.addresses[SIDE_OUTPUT] > last.addresses[SIDE_OUTPUT])
			last = match;
	}
	return last;
}

/* 0 when the proof has not paired it. */
static uint64_t origin_of(const Proof *proof, uint64_t address)
{
	Match last = match_until(proof, address);
	return last.addresses[SIDE_OUTPUT] == address ? last.addresses[SIDE_INPUT] : 0;
}

static void report_flaw(const Subject *subject, const FrameFlaw *flaw)
{
	Comparison *comparison = subject->comparison;
	const Machine *machine = comparison->pairing->images[SIDE_OUTPUT]->machine;
	bool has_rules = flaw->kind != FLAW_NO_RULES && flaw->kind != FLAW_UNREADABLE;
	Spot spot = {flaw->kind == FLAW_NO_RULES ? DEFECT_UNWIND_MISSING : DEFECT_UNWIND_RULES,
		     flaw->is_at_call && !subject->is_for_debugger ? LEVEL_ERROR : LEVEL_WARNING,
		     {origin_of(subject->work->proof, flaw->address), flaw->address},
		     .function = subject->work->function};

	g_autofree char *needed = frame_flaw_describe(flaw, flaw->needed, machine);
	g_autofree char *stated = frame_flaw_describe(flaw, flaw->stated, machine);
	g_autofree char *by_code = g_strconcat("by the code, ", needed, NULL);
	g_autofree char *by_table = g_strconcat("by the table, ", stated, NULL);
	spot.texts[SIDE_INPUT] = has_rules ? by_code : "has unwind rules";
	spot.texts[SIDE_OUTPUT] = has_rules			? by_table
				  : flaw->kind == FLAW_NO_RULES ? "has none"
								: "has damaged ones";

	const char *where = flaw->is_at_call ? "at a call" : "between calls";
	if (subject->is_for_debugger) {
		spot.kind = DEFECT_DEBUG_FRAME;
		comparison_report_at(comparison, spot, ".debug_frame still describes the old code");
	} else if (has_rules) {
		comparison_report_at(comparison, spot, "the unwind rule is wrong %s", where);
	} else {
		comparison_report_at(comparison, spot, "the unwind rules are %s %s",
				     flaw->kind == FLAW_NO_RULES ? "missing" : "unreadable", where);
	}
}

/* A jump that cannot happen may lead into another function's fragment, whose rules do not fit. */
static bool came_with_foreign_rules(const Subject *subject, const FrameSurvey *input,
				    const FrameFlaw *flaw)
{
	/* A call that an inlined stub has replaced is not paired itself. */
	Match last = match_until(subject->work->proof, flaw->address);
	const Routine *origin = image_routine_at(subject->comparison->pairing->images[SIDE_INPUT],
						 last.addresses[SIDE_INPUT]);
	if (!origin || origin->family == subject->work->function->routines[SIDE_INPUT]->family)
		return false;
	for (guint i = 0; i < input->flaws->len; i++) {
		const FrameFlaw *old = &g_array_index(input->flaws, FrameFlaw, i);
		if (old->is_at_call && old->address - origin->address < origin->size)
			return true;
	}
	return false;
}

/* A call that was inlined from code without rules could not be unwound before either. */
static bool came_without_rules(const Subject *subject, const FrameFlaw *flaw)
{
	uint64_t origin = origin_of(subject->work->proof, flaw->address);
	FrameEntry entry;
	return origin && !subject->is_for_debugger &&
	       !frame_tables_find(frames_of(subject, SIDE_INPUT), FRAMES_AT_RUN_TIME, origin,
				  &entry);
}

static void report_new_flaws(const Subject *subject, const GArray *flaws)
{
	enum { MOST_ORIGINS = 64 }; /* Each takes a search. */
	g_autoptr(FrameSurvey) before = survey_side(subject, SIDE_INPUT);
	if (!before)
		return;
	g_autoptr(GHashTable) excuses = frame_survey_excuses(before);

	const FrameFlaw *at_call = NULL, *elsewhere = NULL;
	unsigned origins = 0;
	for (guint i = 0; i < flaws->len; i++) {
		const FrameFlaw *flaw = &g_array_index(flaws, FrameFlaw, i);
		const FrameFlaw **first =
			flaw->is_at_call && !subject->is_for_debugger ? &at_call : &elsewhere;
		if (*first || frame_flaw_is_excused(flaw, excuses, subject->comparison->pairing))
			continue;
		if (!flaw->is_at_call || origins++ > MOST_ORIGINS ||
		    !(came_without_rules(subject, flaw) ||
		      came_with_foreign_rules(subject, before, flaw)))
			*first = flaw;
	}

	if (at_call)
		report_flaw(subject, at_call);
	if (elsewhere)
		report_flaw(subject, elsewhere);
}

static uint64_t personality_of(const Subject *subject, Side side, const FrameEntry *entry)
{
	return frame_pointee(subject->comparison->pairing->images[side], entry->personality,
			     entry->personality_encoding);
}

/* A part that has no exception table needs no personality. */
static bool report_other_personality(const Subject *subject, const GArray *entries)
{
	if (!subject->original.lsda || !subject->original.personality)
		return false;
	const Pairing *pairing = subject->comparison->pairing;
	uint64_t expected = personality_of(subject, SIDE_INPUT, &subject->original);
	const Entry *moved = pairing_entry(pairing, SIDE_INPUT, expected);

	for (guint i = 0; i < entries->len; i++) {
		const FrameEntry *entry = &g_array_index(entries, FrameEntry, i);
		uint64_t found = personality_of(subject, SIDE_OUTPUT, entry);
		bool is_kept =
			found == expected && (!moved || pairing_keeps_old_code(pairing, found));
		if (!entry->lsda || is_kept || (moved && found == moved->addresses[SIDE_OUTPUT]))
			continue;

		g_autofree char *before = image_describe(pairing->images[SIDE_INPUT], expected);
		g_autofree char *after = image_describe(pairing->images[SIDE_OUTPUT], found);
		comparison_report_at(subject->comparison,
				     (Spot){DEFECT_PERSONALITY,
					    LEVEL_ERROR,
					    {subject->original.address, entry->address},
					    subject->work->function,
					    {before, after}},
				     "its exceptions go to another personality routine");
		return true;
	}
	return false;
}

static bool report_other_augmentation(const Subject *subject, const GArray *entries)
{
	for (guint i = 0; !subject->is_for_debugger && i < entries->len; i++) {
		const FrameEntry *entry = &g_array_index(entries, FrameEntry, i);
		if (g_str_equal(entry->traits, subject->original.traits))
			continue;
		comparison_report_at(
			subject->comparison,
			(Spot){DEFECT_AUGMENTATION,
			       LEVEL_ERROR,
			       {subject->original.address, entry->address},
			       subject->work->function,
			       {*subject->original.traits ? subject->original.traits : "no letter",
				*entry->traits ? entry->traits : "no letter"}},
			"its unwind entry has another augmentation");
		return true;
	}
	return false;
}

static const FrameRow *read_row(Subject *subject, Side side, uint64_t address)
{
	return row_reader_at(&subject->rules[side], frames_of(subject, side),
			     subject->comparison->pairing->images[side]->machine, address);
}

static void report_rules_at(const Subject *subject, const uint64_t *at, const char *message)
{
	comparison_report_at(subject->comparison,
			     (Spot){DEFECT_UNWIND_RULES,
				    LEVEL_ERROR,
				    {at[SIDE_INPUT], at[SIDE_OUTPUT]},
				    .function = subject->work->function},
			     "%s", message);
}

static bool has_rewritten_parent(const Pairing *pairing, const Routine *fragment)
{
	for (guint i = 0; i < pairing->functions->len; i++) {
		const FunctionPair *pair = pairing_function(pairing, i);
		const Routine *routine = pair->routines[SIDE_INPUT];
		if (pair->is_rewritten && !routine->is_fragment &&
		    routine->family == fragment->family)
			return true;
	}
	return false;
}

/* No walk leads into the fragment of a function that stayed, and its frame cannot have changed. */
static void check_lone_fragment(Subject *subject)
{
	const Routine *own = subject->work->function->routines[SIDE_INPUT];
	const GArray *matches = subject->work->proof->matches;
	if (!own->is_fragment || !matches || !matches->len)
		return;
	const uint64_t *at = g_array_index(matches, Match, 0).addresses;
	if (at[SIDE_INPUT] - own->address >= own->size)
		return;
	const FrameRow *before = read_row(subject, SIDE_INPUT, at[SIDE_INPUT]);
	const FrameRow *after = read_row(subject, SIDE_OUTPUT, at[SIDE_OUTPUT]);
	if (before && after &&
	    (before->cfa.number != after->cfa.number || before->cfa.reg != after->cfa.reg) &&
	    !has_rewritten_parent(subject->comparison->pairing, own))
		report_rules_at(subject, at, "its unwind rules are those of another frame");
}

/* Where the code does not tell where the frame is, as after millicode, a call must have the rules
 * that it had. */
static void check_lost_calls(Subject *subject, const FrameWalk *walk)
{
	const GArray *matches = subject->work->proof->matches;
	const Image *input = subject->comparison->pairing->images[SIDE_INPUT];
	for (guint i = 0; matches && i < matches->len; i++) {
		const uint64_t *at = g_array_index(matches, Match, i).addresses;
		uint32_t state = frame_walk_state_at(walk, at[SIDE_OUTPUT]);
		if (!state || !frame_walk_state(walk, state)->is_lost)
			continue;
		const FrameRow *rows[SIDE_COUNT] = {0};
		for (Side side = 0; side < SIDE_COUNT; side++) {
			const Instruction *call =
				code_reader_at(subject->work->readers[side], at[side]);
			if (call && call->kind == INSTRUCTION_CALL)
				rows[side] = read_row(subject, side, instruction_end(call) - 1);
		}
		const Routine *origin = image_routine_at(input, at[SIDE_INPUT]);
		bool is_own =
			origin &&
			origin->family == subject->work->function->routines[SIDE_INPUT]->family;
		if (is_own && rows[SIDE_INPUT] && rows[SIDE_OUTPUT] &&
		    !frame_rows_agree(rows[SIDE_INPUT], rows[SIDE_OUTPUT])) {
			report_rules_at(subject, at,
					"the unwind rule at a call is not the input's");
			return;
		}
	}
}

static bool is_ever_lost(const FrameWalk *walk)
{
	for (guint i = 0; i < walk->states->len; i++)
		if (frame_walk_state(walk, i)->is_lost)
			return true;
	return false;
}

void check_unwind(Comparison *comparison, const FunctionWork *work)
{
	g_auto(Subject) subject = {comparison, .work = work};
	check_lone_fragment(&subject);
	if (!frame_find_original(comparison->pairing->images[SIDE_INPUT],
				 frames_of(&subject, SIDE_INPUT),
				 work->function->routines[SIDE_INPUT], &subject.original,
				 &subject.is_for_debugger))
		return;

	g_autoptr(FrameSurvey) survey = survey_side(&subject, SIDE_OUTPUT);
	if (!survey)
		comparison_withdraw_proof(comparison, work,
					  "it is too large for its unwind rules to be checked");
	else if (!report_other_personality(&subject, survey->entries) &&
		 !report_other_augmentation(&subject, survey->entries) && survey->flaws->len)
		report_new_flaws(&subject, survey->flaws);
	if (survey && is_ever_lost(survey->walk))
		check_lost_calls(&subject, survey->walk);
}
