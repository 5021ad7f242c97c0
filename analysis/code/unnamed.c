#include "analysis/code/unnamed.h"

#include <inttypes.h>

#include "analysis/code/references.h"
#include "analysis/code/slots.h"
#include "analysis/dwarf/frames.h"
#include "support/hash.h"

enum { BUCKETS = 64, MOST_COMPARISONS = 1 << 20 };

typedef struct Unnamed {
	uint64_t address, size;
	const struct Unnamed *partner;
	bool is_fragment; /* Of `partner`'s new self. */
	bool is_counted;
	uint64_t first;		  /* A digest of its first instructions. */
	uint16_t counts[BUCKETS]; /* Of all its instructions, by their digests. */
} Unnamed;

typedef struct {
	uint64_t addresses[2];
} Twins;

typedef struct {
	Image *images[2];
	GArray *unnamed[2]; /* By address. Of the output, only those in new code. */
	GArray *pending;    /* Twins whose code is still to be read. */
} Search;

static bool lacks_name(const Image *image, uint64_t address)
{
	const Routine *routine = image_routine_at(image, address);
	if (routine)
		return routine->address != address &&
		       !image_symbol(image, routine->symbol)->symbol.st_size;
	const Region *region = image_region_at(image, address);
	return region && region->is_code && !strstr(region->section->name, "plt");
}

static bool is_new_code(const Image *output, uint64_t address)
{
	return g_str_has_prefix(image_region_at(output, address)->section->name, ".text");
}

static GArray *list_unnamed(const Image *image, bool only_new)
{
	GArray *unnamed = g_array_new(FALSE, FALSE, sizeof(Unnamed));
	g_autoptr(FrameTables) frames = frame_tables_new(image);
	g_autoptr(GArray) starts = frame_tables_starts(frames);
	for (guint i = 0; i < starts->len; i++) {
		uint64_t address = g_array_index(starts, uint64_t, i);
		FrameEntry entry;
		if (lacks_name(image, address) && (!only_new || is_new_code(image, address)) &&
		    frame_tables_find(frames, FRAMES_AT_RUN_TIME, address, &entry) &&
		    entry.address == address && image_bytes(image, address, entry.size))
			g_array_append_vals(unnamed, &(Unnamed){address, .size = entry.size}, 1);
	}
	g_array_sort(unnamed, compare_leading_addresses);
	return unnamed;
}

static Unnamed *starting_at(const Search *search, unsigned side, uint64_t address)
{
	Unnamed *found = (Unnamed *)span_holding(search->unnamed[side], address);
	return found && found->address == address ? found : NULL;
}

static void pair(Search *search, Unnamed *before, Unnamed *after)
{
	if (!before || !after || before->partner || after->partner)
		return;
	before->partner = after;
	after->partner = before;
	g_array_append_vals(search->pending, &(Twins){{before->address, after->address}}, 1);
}

static void pair_by_pointers(Search *search)
{
	g_autoptr(GArray) slots = slots_read(search->images[0]);
	for (guint i = 0; i < slots->len; i++) {
		const PointerSlot *slot = &g_array_index(slots, PointerSlot, i);
		uint64_t after = 0;
		if (slot->size == WHOLE && image_pointer_at(search->images[1], slot->place, &after))
			pair(search, starting_at(search, 0, slot->target),
			     starting_at(search, 1, after));
	}
	pair(search, starting_at(search, 0, search->images[0]->file->header.e_entry),
	     starting_at(search, 1, search->images[1]->file->header.e_entry));
}

static void count_instructions(const Image *image, Unnamed *function)
{
	const uint8_t *bytes = image_bytes(image, function->address, function->size);
	Sweep sweep = {.image = image};
	const Instruction *instruction = &sweep.instruction;
	bool is_first_block = true;
	for (uint64_t at = 0;
	     !function->is_counted &&
	     sweep_step(&sweep, bytes + at, function->size - at, function->address + at);
	     at += instruction->length) {
		is_first_block &= instruction->kind < INSTRUCTION_BRANCH;
		if (instruction->kind == INSTRUCTION_NOTHING ||
		    instruction->kind == INSTRUCTION_PAGE || instruction->kind == INSTRUCTION_JUMP)
			continue;
		uint64_t digest =
			hash_pair(instruction->kind, (uint64_t)(instruction_reads(instruction) * 3 +
								instruction_writes(instruction)));
		for (unsigned i = 0; i < REFERENCE_COUNT; i++)
			if (!image_is_code(image, sweep.references[i].target))
				digest = hash_pair(digest, sweep.references[i].target);
		function->counts[digest % BUCKETS]++;
		function->first =
			is_first_block ? hash_pair(function->first, digest) : function->first;
	}
	function->is_counted = true;
}

/* What the output lacks may have been split off. */
static uint64_t distance_between(const Unnamed *before, const Unnamed *after)
{
	uint64_t distance = before->first == after->first ? 0 : BUCKETS;
	for (unsigned i = 0; i < BUCKETS; i++) {
		int more = after->counts[i] - before->counts[i];
		distance += (uint64_t)(more > 0 ? 4 * more : -more);
	}
	return distance;
}

/* Adds those without a partner that a function names, also in its fragments. */
static void list_named_by(const Search *search, unsigned side, uint64_t start, GPtrArray *named,
			  GHashTable *seen)
{
	const Image *image = search->images[side];
	const Span *code = (const Span *)starting_at(search, side, start);
	code = code ? code : (const Span *)image_routine_at(image, start);
	code = code ? code : (const Span *)starting_at(search, 0, start);
	const uint8_t *bytes = code ? image_bytes(image, code->address, code->size) : NULL;
	if (!bytes || !g_hash_table_add(seen, (gpointer)code))
		return;
	Sweep sweep = {.image = image};
	for (uint64_t at = 0; sweep_step(&sweep, bytes + at, code->size - at, code->address + at);
	     at += sweep.instruction.length) {
		for (unsigned i = 0; i < REFERENCE_COUNT; i++) {
			Unnamed *other = starting_at(search, side, sweep.references[i].target);
			if (other && !other->partner && !g_ptr_array_find(named, other, NULL)) {
				count_instructions(image, other);
				g_ptr_array_add(named, other);
			}
		}
		const Routine *part = image_routine_at(image, sweep.instruction.target);
		if (part && part->is_fragment)
			list_named_by(search, side, part->address, named, seen);
	}
}

static void pair_callees(Search *search, Twins twins)
{
	g_autoptr(GPtrArray) before = g_ptr_array_new();
	g_autoptr(GPtrArray) after = g_ptr_array_new();
	for (unsigned side = 0; side < 2 && (!side || before->len); side++) {
		g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
		list_named_by(search, side, twins.addresses[side], side ? after : before, seen);
	}
	while (before->len && after->len &&
	       (uint64_t)before->len * after->len * MIN(before->len, after->len) <
		       MOST_COMPARISONS) {
		uint64_t least = UINT64_MAX;
		guint best[2] = {0};
		for (guint i = 0; i < before->len; i++)
			for (guint j = 0; j < after->len; j++) {
				uint64_t distance =
					distance_between(before->pdata[i], after->pdata[j]);
				if (distance < least) {
					least = distance;
					best[0] = i;
					best[1] = j;
				}
			}
		Unnamed *old = g_ptr_array_steal_index(before, best[0]),
			*new = g_ptr_array_steal_index(after, best[1]);
		if (old->first == new->first || least < BUCKETS + old->size / 2)
			pair(search, old, new);
	}
}

/* What is left, and that a paired function branches to, BOLT has split off that. */
static void find_fragments(const Search *search, const Unnamed *function)
{
	const Image *output = search->images[1];
	const uint8_t *bytes = image_bytes(output, function->address, function->size);
	Sweep sweep = {.image = output};
	for (uint64_t at = 0;
	     sweep_step(&sweep, bytes + at, function->size - at, function->address + at);
	     at += sweep.instruction.length) {
		Unnamed *part =
			(Unnamed *)span_holding(search->unnamed[1], sweep.instruction.target);
		if (part && !part->partner && sweep.instruction.kind != INSTRUCTION_CALL &&
		    image_region_at(output, part->address) !=
			    image_region_at(output, function->address)) {
			part->partner = function->partner;
			part->is_fragment = true;
		}
	}
}

static void add_symbol(Image *image, const Unnamed *code, const Unnamed *original)
{
	g_autofree char *name = g_strdup_printf("__BOLT_FDE_FUNCat%" PRIx64 "%s", original->address,
						code->is_fragment ? ".cold.0" : "");
	image_add_function(image, g_intern_string(name), (Span){code->address, code->size});
}

static void add_symbols(const Search *search, bool moves_functions)
{
	Image *output = search->images[1];
	for (guint i = 0; i < search->unnamed[0]->len; i++) {
		const Unnamed *function = &g_array_index(search->unnamed[0], Unnamed, i);
		if (function->partner)
			find_fragments(search, function->partner);
		bool has_stayed = !function->partner &&
				  image_bytes(output, function->address, function->size) &&
				  !(moves_functions && is_new_code(output, function->address));
		if (function->partner || has_stayed)
			add_symbol(search->images[0], function, function);
		if (has_stayed)
			add_symbol(output, function, function);
	}
	for (guint i = 0; i < search->unnamed[1]->len; i++) {
		const Unnamed *code = &g_array_index(search->unnamed[1], Unnamed, i);
		if (code->partner)
			add_symbol(output, code, code->partner);
	}
	image_read_routines(search->images[0]);
	image_read_routines(output);
}

bool unnamed_functions_add(Image *input, Image *output, const GArray *known, bool moves_functions)
{
	g_autoptr(GArray) before = list_unnamed(input, false);
	if (!before->len || !input->machine || input->machine != output->machine)
		return false;
	g_autoptr(GArray) after = moves_functions ? list_unnamed(output, true)
						  : g_array_new(FALSE, FALSE, sizeof(Unnamed));
	g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(Twins));
	Search search = {{input, output}, {before, after}, pending};
	g_array_append_vals(pending, known->data, known->len);
	pair_by_pointers(&search);
	guint stayed = 0;
	for (guint next = 0; after->len && (next < pending->len || stayed < before->len);) {
		/* One that nothing has led to may have stayed, with its calls redirected. */
		const Unnamed *rest =
			next < pending->len ? NULL : &g_array_index(before, Unnamed, stayed++);
		if (!rest)
			pair_callees(&search, g_array_index(pending, Twins, next++));
		else if (!rest->partner)
			pair_callees(&search, (Twins){{rest->address, rest->address}});
	}
	add_symbols(&search, moves_functions);
	return true;
}
