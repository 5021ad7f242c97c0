#include "analysis/verify/debug_comparison.h"

typedef enum { DRIFT_NUMBERING, DRIFT_FILE, DRIFT_LINE, DRIFT_LOST, DRIFT_COUNT } Drift;

static const struct {
	DefectKind kind;
	const char *what;
} wordings[DRIFT_COUNT] = {
	[DRIFT_NUMBERING] = {DEFECT_GCC_DWARF5_FILE_TABLES,
			     "the line tables have lost a file and are not renumbered"},
	[DRIFT_FILE] = {DEFECT_SOURCE_FILE, "the debug info names another source file"},
	[DRIFT_LINE] = {DEFECT_SOURCE_LINE, "the debug info names another source line"},
	[DRIFT_LOST] = {DEFECT_SOURCE_LINE_LOST, "the code has lost its source line"},
};

typedef struct {
	unsigned count;
	const FunctionPair *function; /* The rest is of the first. */
	Match place;
	SourceLine lines[SIDE_COUNT];
} Tally;

typedef struct {
	Tally of[DRIFT_COUNT];
	unsigned total;
} Tallies;

typedef struct {
	const Pairing *pairing;
	LineFinder finders[SIDE_COUNT];
	GHashTable *folded; /* The output's routines that several functions became. */
} LineComparison;

static bool is_same_line(const SourceLine *a, const SourceLine *b)
{
	return a->line == b->line && (!a->file || (b->file && a->file->hash == b->file->hash));
}

static Drift drift_of_file(const LineTable *before)
{
	return before && before->repeats_first_file && before->format.version >= 5 ? DRIFT_NUMBERING
										   : DRIFT_FILE;
}

/* BOLT folds before it inlines, so the copy may have the lines of any of the twins. */
static bool is_inlined_twin(const LineComparison *context, const FunctionPair *function,
			    uint64_t address)
{
	const FunctionPair *origin = pairing_function_at(context->pairing, SIDE_INPUT, address);
	return origin && origin != function &&
	       g_hash_table_contains(context->folded, origin->routines[SIDE_OUTPUT]);
}

static void compare_place(LineComparison *context, const FunctionPair *function, Match place,
			  Tallies *tallies)
{
	SourceLine before[MOST_SOURCE_LINES], after[MOST_SOURCE_LINES];
	guint old_count =
		dwarf_lines_at(&context->finders[SIDE_INPUT], place.addresses[SIDE_INPUT], before);
	if (!old_count || !before[0].line)
		return;
	guint new_count =
		dwarf_lines_at(&context->finders[SIDE_OUTPUT], place.addresses[SIDE_OUTPUT], after);
	for (guint i = 0; i < old_count; i++)
		for (guint j = 0; j < new_count; j++)
			if (is_same_line(&before[i], &after[j]))
				return;
	if (is_inlined_twin(context, function, place.addresses[SIDE_INPUT]))
		return;

	Drift drift = !new_count			? DRIFT_LOST
		      : before[0].line != after[0].line ? DRIFT_LINE
							: drift_of_file(before[0].table);
	Tally *tally = &tallies->of[drift];
	tallies->total++;
	if (!tally->count++)
		*tally = (Tally){
			1, function, place, {before[0], new_count ? after[0] : (SourceLine){0}}};
}

static void add_tallies(Tallies *sum, const Tallies *more)
{
	for (Drift drift = 0; drift < DRIFT_COUNT; drift++)
		if (sum->of[drift].count)
			sum->of[drift].count += more->of[drift].count;
		else
			sum->of[drift] = more->of[drift];
}

/* BOLT writes the rows of code that stayed anew as well. */
static void compare_unmoved(LineComparison *context, Tallies *sum)
{
	const GArray *rows = context->finders[SIDE_INPUT].lines->rows;
	const FunctionPair *function = NULL;
	for (guint i = 0; i < rows->len; i++) {
		uint64_t address = g_array_index(rows, LineRow, i).address;
		if (i + 1 < rows->len && g_array_index(rows, LineRow, i + 1).address == address)
			continue;
		const Routine *routine = function ? function->routines[SIDE_INPUT] : NULL;
		if (!routine || address - routine->address >= routine->size)
			function = pairing_function_at(context->pairing, SIDE_INPUT, address);
		if (function && !function->is_rewritten && function->routines[SIDE_OUTPUT])
			compare_place(context, function, (Match){{address, address}}, sum);
	}
}

/* Folded functions have the lines of one of them, so the one that fits best speaks for all. */
static void compare_rewritten(LineComparison *context, const Proof *proofs, Tallies *sum)
{
	const Pairing *pairing = context->pairing;
	g_autoptr(GHashTable) best = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	for (guint i = 0; i < pairing->functions->len; i++) {
		const FunctionPair *function = pairing_function(pairing, i);
		const GArray *matches = proofs[i].state == PROOF_PROVED ? proofs[i].matches : NULL;
		if (!function->is_rewritten)
			continue;
		Tallies tallies = {0};
		for (guint j = 0; matches && j < matches->len; j++)
			compare_place(context, function, g_array_index(matches, Match, j),
				      &tallies);

		gpointer routine = (gpointer)function->routines[SIDE_OUTPUT];
		const Tallies *rival = g_hash_table_lookup(best, routine);
		if (!g_hash_table_contains(context->folded, routine))
			add_tallies(sum, &tallies);
		else if (!rival || tallies.total < rival->total)
			g_hash_table_insert(best, routine, g_memdup2(&tallies, sizeof tallies));
	}

	for (guint i = 0; i < pairing->functions->len; i++) {
		const Routine *routine = pairing_function(pairing, i)->routines[SIDE_OUTPUT];
		const Tallies *tallies = g_hash_table_lookup(best, routine);
		if (tallies)
			add_tallies(sum, tallies);
		g_hash_table_remove(best, routine);
	}
}

/* After a mend, when there are no proofs. */
static void compare_mapped(LineComparison *context, const AddressMap *map, Tallies *sum)
{
	for (guint i = 0; i < map->by_origin->len; i++) {
		const Piece *piece = &g_array_index(map->by_origin, Piece, i);
		if (piece->kind != PIECE_ADDED)
			compare_place(context, NULL, (Match){{piece->origin, piece->address}}, sum);
	}
}

static GHashTable *find_folded(const Pairing *pairing)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	GHashTable *folded = g_hash_table_new(NULL, NULL);
	for (guint i = 0; i < pairing->functions->len; i++) {
		gpointer routine = (gpointer)pairing_function(pairing, i)->routines[SIDE_OUTPUT];
		if (routine && !g_hash_table_add(seen, routine))
			g_hash_table_add(folded, routine);
	}
	return folded;
}

static void report_instructions(Comparison *comparison, Drift drift, const Tally *tally)
{
	g_autofree char *before = source_line_text(&tally->lines[SIDE_INPUT]);
	g_autofree char *after = drift == DRIFT_LOST ? g_strdup("no line")
						     : source_line_text(&tally->lines[SIDE_OUTPUT]);
	Spot spot = {wordings[drift].kind,
		     LEVEL_WARNING,
		     {tally->place.addresses[SIDE_INPUT], tally->place.addresses[SIDE_OUTPUT]},
		     tally->function,
		     {before, after}};
	comparison_report_at(comparison, spot, "%s (%u %s)", wordings[drift].what, tally->count,
			     tally->count == 1 ? "instruction" : "instructions");
}

/* The files of declarations go by the same numbers as those of the rows. */
static void report_declarations(const DebugComparison *debug, const GArray *pairs, Drift drift)
{
	const char *first = NULL;
	unsigned count = 0;
	for (guint i = 0; i < pairs->len; i++) {
		const UnitPair *pair = &g_array_index(pairs, UnitPair, i);
		const UnitDigest *before = pair->digests[SIDE_INPUT];
		const LineTable *table =
			dwarf_line_table(debug->audits[SIDE_INPUT]->lines, before->unit);
		const UnitDigest *after = pair->digests[SIDE_OUTPUT];
		/* Lost constants have a warning of their own, and files are among them. */
		if (before->files != after->files && before->constants == after->constants &&
		    drift_of_file(table) == drift && !count++)
			first = before->unit->name;
	}
	if (count)
		comparison_report(debug->comparison, wordings[drift].kind, LEVEL_WARNING,
				  "%s (declarations in %u of %u units, first in %.255s)",
				  wordings[drift].what, count, pairs->len, first);
}

gpointer tally_source_lines(gpointer data)
{
	const DebugComparison *debug = data;
	Tallies *sum = g_new0(Tallies, 1);
	const Pairing *pairing = debug->comparison->pairing;
	g_autoptr(GHashTable) folded = find_folded(pairing);
	LineComparison context = {pairing,
				  {{.lines = debug->audits[SIDE_INPUT]->lines},
				   {.lines = debug->audits[SIDE_OUTPUT]->lines}},
				  folded};
	compare_unmoved(&context, sum);
	const Proof *proofs = comparison_covers(debug->comparison, PART_CODE)
				      ? comparison_await_proofs(debug->comparison)
				      : NULL;
	if (proofs)
		compare_rewritten(&context, proofs, sum);
	else if (debug->map)
		compare_mapped(&context, debug->map, sum);
	return sum;
}

void report_source_lines(const DebugComparison *debug, gpointer tallies)
{
	g_autofree Tallies *sum = tallies;
	g_autoptr(GArray) pairs = pair_units(debug);
	for (Drift drift = 0; drift < DRIFT_COUNT; drift++)
		if (sum->of[drift].count)
			report_instructions(debug->comparison, drift, &sum->of[drift]);
		else
			report_declarations(debug, pairs, drift);
}
