/* An unwinder finds each function's rules, and code that stayed has the ones it had. */
#include "analysis/unwind/registry.h"
#include "analysis/unwind/rules.h"
#include "analysis/verify/check.h"
#include "support/error.h"

typedef struct {
	Comparison *comparison;
	const FrameTables *frames[SIDE_COUNT];
	uint64_t first_lost;
	unsigned lost;
} Search;

/* False when there are no rules to find, or the index has lost them. */
static bool look_up(Search *search, uint64_t address, FrameEntry *entry, bool *is_lost)
{
	const FrameTables *frames = search->frames[SIDE_OUTPUT];
	if (frame_tables_find_whole(frames, address, entry))
		return true;
	*is_lost = frame_tables_find(frames, FRAMES_IN_SECTION, address, entry);
	if (*is_lost && !search->lost++)
		search->first_lost = address;
	return false;
}

static bool is_same_program(Cursor a, Cursor b)
{
	enum {
		MOST_COMPARED = 1 << 16
	}; /* In a damaged file, all functions may share a long one. */
	size_t size = (size_t)(a.end - a.at);
	return size == (size_t)(b.end - b.at) && !memcmp(a.at, b.at, MIN(size, MOST_COMPARED));
}

static bool is_same_entry(const FrameEntry *a, const FrameEntry *b)
{
	return a->address == b->address && a->size == b->size && a->lsda == b->lsda &&
	       !a->personality == !b->personality && a->code_factor == b->code_factor &&
	       a->data_factor == b->data_factor && a->return_column == b->return_column &&
	       is_same_program(a->initial_program, b->initial_program) &&
	       is_same_program(a->program, b->program);
}

static bool is_padding(const Image *image, uint64_t at, uint64_t end)
{
	for (unsigned length = 1; at < end && length; at += length)
		length = image_no_op_length(image, at);
	return at >= end;
}

/* In place, BOLT may emit the very same code with rules of its own spelling, and none for its last
 * no-ops. */
static bool has_same_rules(const Search *search, const FrameEntry *before, const FrameEntry *after)
{
	const Pairing *pairing = search->comparison->pairing;
	const Machine *machine = pairing->images[SIDE_INPUT]->machine;
	if (is_same_entry(before, after))
		return true;
	if (pairing->moves_functions || before->address != after->address ||
	    before->size < after->size)
		return false;
	if (!machine)
		return before->size == after->size;
	return is_padding(pairing->images[SIDE_OUTPUT], after->address + after->size,
			  before->address + before->size) &&
	       frame_rules_are_same(after, before, machine);
}

static void check_function(Search *search, const FunctionPair *function)
{
	const Routine *before = function->routines[SIDE_INPUT];
	const Routine *after = function->routines[SIDE_OUTPUT];
	FrameEntry original, found;
	if (!after || !frame_tables_find_first(search->frames[SIDE_INPUT], FRAMES_AT_RUN_TIME,
					       (Span){before->address, before->size}, &original))
		return;
	uint64_t start = MAX(before->address, original.address);
	if (!frame_tables_find_whole(search->frames[SIDE_INPUT], start, &original))
		return;

	bool is_lost = false,
	     is_found = look_up(search, function->is_rewritten ? after->address : start, &found,
				&is_lost);
	bool is_decoded = search->comparison->pairing->images[SIDE_OUTPUT]->machine != NULL;
	if (is_lost || (function->is_rewritten && (is_found || is_decoded)) ||
	    (is_found && has_same_rules(search, &original, &found)))
		return;
	comparison_report_at(search->comparison,
			     (Spot){is_found ? DEFECT_UNWIND_RULES : DEFECT_UNWIND_MISSING,
				    LEVEL_ERROR,
				    {before->address, after->address},
				    function,
				    {"has unwind rules", is_found ? "has other ones" : "has none"}},
			     is_found ? "the code stayed, but its unwind rules have changed"
				      : "the unwind rules are missing");
}

static void check_new_fragments(Search *search)
{
	const Pairing *pairing = search->comparison->pairing;
	const GArray *routines = pairing->images[SIDE_OUTPUT]->routines;
	for (guint i = 0; i < routines->len; i++) {
		const Routine *routine = &g_array_index(routines, Routine, i);
		FrameEntry entry;
		bool is_lost = false;
		if (routine->is_fragment && !pairing_entry(pairing, SIDE_OUTPUT, routine->address))
			look_up(search, routine->address, &entry, &is_lost);
	}
}

static void report_index(const Search *search)
{
	uint64_t misplaced = frame_tables_misplaced(search->frames[SIDE_OUTPUT]);
	Spot spot = {DEFECT_UNWIND_INDEX, LEVEL_ERROR,
		     .addresses[SIDE_OUTPUT] = search->lost ? search->first_lost : misplaced};
	if (search->lost)
		comparison_report_at(search->comparison, spot,
				     ".eh_frame_hdr does not lead to its unwind rules (%u in all)",
				     search->lost);
	else if (misplaced && !frame_tables_misplaced(search->frames[SIDE_INPUT]))
		comparison_report_at(search->comparison, spot,
				     ".eh_frame_hdr lists it out of order");
}

static bool has_any_rules(const Pairing *pairing, const FrameTables *frames, Side side)
{
	FrameEntry entry;
	for (guint i = 0; i < pairing->functions->len; i++) {
		const Routine *routine = pairing_function(pairing, i)->routines[side];
		if (routine &&
		    frame_tables_find(frames, FRAMES_AT_RUN_TIME, routine->address, &entry))
			return true;
	}
	return false;
}

bool check_unwind_index(Comparison *comparison, GError **error)
{
	const Pairing *pairing = comparison->pairing;
	g_autoptr(FrameTables) before = frame_tables_new(pairing->images[SIDE_INPUT]);
	g_autoptr(FrameTables) after = frame_tables_new(pairing->images[SIDE_OUTPUT]);
	if (frame_tables_have_index(before) && !frame_tables_have_index(after)) {
		comparison_report(
			comparison, DEFECT_UNWIND_INDEX, LEVEL_ERROR,
			"PT_GNU_EH_FRAME no longer leads to an index of the unwind rules");
		return true;
	}

	if (frame_tables_have_index(before) && !has_any_rules(pairing, before, SIDE_INPUT) &&
	    has_any_rules(pairing, after, SIDE_OUTPUT))
		return fail(error, "the input is damaged: its unwind rules cannot be read");

	Search search = {comparison, {before, after}, 0, 0};
	for (guint i = 0; i < pairing->functions->len; i++)
		check_function(&search, pairing_function(pairing, i));
	check_new_fragments(&search);
	report_index(&search);
	if (frame_registration(pairing).misleads)
		comparison_report(comparison, DEFECT_UNWIND_INDEX, LEVEL_ERROR,
				  "the program registers only its old unwind rules, so exceptions, "
				  "pthread_exit() and backtrace() fail in rewritten code");
	return true;
}
