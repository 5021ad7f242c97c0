#include "analysis/prove/coverage.h"

#include "analysis/code/slots.h"
#include "analysis/prove/addresses.h"
#include "analysis/prove/agenda.h"
#include "analysis/prove/jumps.h"
#include "analysis/prove/layout.h"
#include "analysis/prove/lockstep.h"
#include "analysis/prove/rules/folding.h"
#include "analysis/prove/rules/unreachable.h"
#include "analysis/prove/traps.h"
#include "analysis/prove/visits.h"

static void add_data_label(const Pairing *pairing, GArray *labels, DataLabel label)
{
	const FunctionPair *function = pairing_function_at(pairing, SIDE_INPUT, label.target);
	if (function && function->is_rewritten &&
	    label.target != function->routines[SIDE_INPUT]->address &&
	    !pairing_entry(pairing, SIDE_INPUT, label.target))
		g_array_append_val(labels, label);
}

/* An offset from one function may reach into another, and names nothing there. */
static bool names_a_label(const Image *image, const DataLabel *label)
{
	const Elf64_Rela *kept = image_relocation_in(image, label->place, WHOLE);
	const ElfSymbol *named = kept && ELF64_R_SYM(kept->r_info) < image->symbols->len
					 ? image_symbol(image, ELF64_R_SYM(kept->r_info))
					 : NULL;
	return named &&
	       (!elf_symbol_is_function(named) || image_routine_at(image, named->symbol.st_value) ==
							  image_routine_at(image, label->target));
}

static void add_word(const Pairing *pairing, GArray *labels, DataLabel label)
{
	const Image *image = pairing->images[SIDE_INPUT];
	const uint8_t *word = image_bytes(image, label.place, WHOLE);
	label.target = word ? field_value(word, WHOLE, false) : 0;
	if (label.target - image->start < image->end - image->start &&
	    image_is_code(image, label.target) &&
	    (!label.is_certain || names_a_label(image, &label)))
		add_data_label(pairing, labels, label);
}

GArray *coverage_read_data_labels(const Pairing *pairing)
{
	const Image *image = pairing->images[SIDE_INPUT];
	GArray *labels = g_array_new(FALSE, FALSE, sizeof(DataLabel));
	for (guint i = 0; i < image->dynamic_relocations->len; i++) {
		const DynamicRelocation *relocation =
			&g_array_index(image->dynamic_relocations, DynamicRelocation, i);
		if (relocation->is_relative && image_is_code(image, (uint64_t)relocation->addend))
			add_data_label(
				pairing, labels,
				(DataLabel){(uint64_t)relocation->addend, relocation->place, true});
	}
	for (guint i = 0; image->is_fixed && i < image->regions->len; i++) {
		const Region *region = &g_array_index(image->regions, Region, i);
		if (region->is_code || !region->bytes ||
		    region->section->header.sh_type != SHT_PROGBITS ||
		    region_is_unwind_table(region) ||
		    (pairing->moves_functions && !region->relocations))
			continue;
		const GArray *kept = region->relocations;
		for (guint r = 0; kept && r < kept->len; r++)
			add_word(pairing, labels,
				 (DataLabel){0, g_array_index(kept, Elf64_Rela, r).r_offset, true});
		for (uint64_t at = -region->address % WHOLE; !kept && at + WHOLE <= region->size;
		     at += WHOLE)
			add_word(pairing, labels, (DataLabel){0, region->address + at, false});
	}
	g_array_sort(labels, compare_leading_addresses);
	return labels;
}

/* With the same in every register on both sides. Inside a function the frame's depth is unknown. */
static void walk_from(Walk *walk, Match start, bool is_call)
{
	const Machine *machine = walk->machine;
	State state;
	state.held = 0;
	state.epoch = state.memory = state.slot_counts[SIDE_INPUT] =
		state.slot_counts[SIDE_OUTPUT] = 0;
	for (unsigned reg = 0;
	     is_call && walk->method.frame != FRAME_EXACT && reg < machine->register_count; reg++)
		if (!((machine->vectors | machine->flags) & register_bit(reg)))
			state_register(&state, reg)[SIDE_INPUT] =
				state_register(&state, reg)[SIDE_OUTPUT] = value_at_entry(reg);
	for (Side side = 0; is_call && side < SIDE_COUNT; side++)
		state_register(&state, machine->stack_pointer)[side] = value_in_stack(0);

	agenda_set_salt(walk->agenda, is_call ? 0 : UINT64_C(1) << 62);
	agenda_reach(walk, &state, (Point){start.addresses[SIDE_INPUT], .is_entry = true},
		     (Point){start.addresses[SIDE_OUTPUT], .is_entry = true});
	lockstep_run(walk);
}

static void walk_entries(Walk *walk)
{
	const Pairing *pairing = walk->pairing;
	const Routine *own = walk_routine(walk, SIDE_INPUT);
	Match twins = {{own->address, walk_routine(walk, SIDE_OUTPUT)->address}};
	if (folding_gives_twin(walk, twins.addresses[SIDE_INPUT], twins.addresses[SIDE_OUTPUT])) {
		walk_from(walk, twins, !own->is_fragment);
		return;
	}
	const Entry *end = &g_array_index(pairing->entries, Entry, pairing->entries->len);
	for (const Entry *entry = pairing_entry(pairing, SIDE_INPUT, own->address);
	     entry < end && walk_owns(walk, SIDE_INPUT, entry->addresses[SIDE_INPUT]); entry++) {
		Match start = {{entry->addresses[SIDE_INPUT], entry->addresses[SIDE_OUTPUT]}};
		jumps_check_landing(walk, start, "call");
		walk_from(walk, start,
			  start.addresses[SIDE_INPUT] == own->address && !own->is_fragment);
	}
}

/* A word that may be a mere number counts only if it names code that nothing else leads to. */
static void add_data_labels(Walk *walk, const GArray *all)
{
	const Routine *own = walk_routine(walk, SIDE_INPUT);
	guint low = 0, high = all->len;
	while (low < high) {
		guint middle = low + (high - low) / 2;
		if (g_array_index(all, DataLabel, middle).target < own->address)
			low = middle + 1;
		else
			high = middle;
	}
	for (; low < all->len &&
	       walk_owns(walk, SIDE_INPUT, g_array_index(all, DataLabel, low).target);
	     low++) {
		const DataLabel *label = &g_array_index(all, DataLabel, low);
		Match place = {{label->target, 0}};
		if ((!label->is_certain && visits_have(walk, SIDE_INPUT, label->target) &&
		     !jumps_have_open_targets(walk)) ||
		    (jump_tables_hold(walk->tables, label->place) &&
		     (visits_have(walk, SIDE_INPUT, label->target) ||
		      !jumps_have_open_targets(walk))))
			continue;
		if (image_pointer_at(walk_image(walk, SIDE_OUTPUT), label->place,
				     &place.addresses[SIDE_OUTPUT]))
			walk_label(walk, address_add_label(walk, place, false))->has_escaped = true;
		else
			walk_give_up(
				walk,
				"a pointer to one of its labels cannot be found in the output");
	}
}

static void add_outside_labels(Walk *walk)
{
	for (guint i = 0; walk->outside_labels && i < walk->outside_labels->len; i++) {
		Match place = g_array_index(walk->outside_labels, Match, i);
		if (walk_owns(walk, SIDE_INPUT, place.addresses[SIDE_INPUT]))
			walk_label(walk, address_add_label(walk, place, false))->has_escaped = true;
	}
}

/* Any code may jump to a label that has escaped, with the registers that it finds. */
static bool follow_label(Walk *walk, guint index)
{
	Label label = *walk_label(walk, index);
	const uint64_t *at = label.place.addresses;
	if (label.is_table || !label.has_escaped || label.is_followed || !at[SIDE_INPUT])
		return false;
	walk_label(walk, index)->is_followed = true;

	const FunctionPair *function =
		pairing_function_at(walk->pairing, SIDE_INPUT, at[SIDE_INPUT]);
	const Span *island = span_holding(walk_image(walk, SIDE_INPUT)->islands, at[SIDE_INPUT]);
	if (!function && at[SIDE_INPUT] == at[SIDE_OUTPUT] &&
	    pairing_keeps_old_code(walk->pairing, at[SIDE_INPUT]))
		return false;
	if (island)
		layout_compare_island(walk, label.place, island, label.has_distance);
	else if (label.has_distance)
		layout_require_rigid(walk, label.place);
	else if (walk->method.frame != FRAME_EXACT && function == walk->function &&
		 !jumps_have_open_targets(walk))
		walk_give_up(walk,
			     "its frame has changed, and other code may jump to one of its labels");
	else if (walk->method.frame == FRAME_EXACT || function != walk->function)
		walk_from(walk, label.place, false);
	walk->fails_at_label =
		walk->is_stopped && function == walk->function && !jumps_have_open_targets(walk);
	return true;
}

static void follow_labels(Walk *walk)
{
	for (bool has_new = true; has_new && !walk->is_stopped;) {
		has_new = jumps_add_open_targets(walk);
		lockstep_run(walk);
		for (guint i = 0; i < walk->labels->len && !walk->is_stopped; i++)
			has_new |= follow_label(walk, i);
	}
}

/* Against speculation, some compilers follow each jump and return by a trap or by barriers. */
static bool is_filler(const Instruction *instruction, Side side)
{
	if (instruction->kind == INSTRUCTION_JUMP && !instruction->read_count)
		return side == SIDE_OUTPUT;
	if (instruction->implicit)
		return instruction->length == 1;
	if (instruction->kind == INSTRUCTION_EFFECT)
		return !(instruction_reads(instruction) | instruction_writes(instruction)) &&
		       !instruction->load.size && !instruction->store.size;
	return instruction->kind == INSTRUCTION_NOTHING || instruction->kind == INSTRUCTION_TRAP;
}

/* The first instruction from `at` on that does something and was not visited, or 0. */
static uint64_t next_unvisited(const Walk *walk, Side side, const Visited *part, uint64_t at)
{
	const uint8_t *bytes =
		image_bytes(walk_image(walk, side), part->routine.address, part->routine.size);
	for (uint64_t offset = 0; (offset = at - part->routine.address) < part->routine.size;) {
		if (part->lengths[offset]) {
			at += part->lengths[offset];
			continue;
		}
		const Span *island = span_holding(walk_image(walk, side)->islands, at);
		const Instruction *instruction = island ? NULL : walk_instruction(walk, side, at);
		if (!island && (instruction ? !is_filler(instruction, side) : bytes[offset]))
			return at;
		at = island	   ? island->address + island->size
		     : instruction ? instruction_end(instruction)
				   : at + 1;
	}
	return 0;
}

static uint64_t first_unvisited(const Walk *walk, Side side)
{
	const GArray *parts = walk->sides[side].visited;
	for (guint i = 0; i < parts->len; i++) {
		const Visited *part = &g_array_index(parts, Visited, i);
		/* A fragment of the compiler's has a proof of its own. */
		if (i && pairing_entry(walk->pairing, side, part->routine.address))
			continue;
		uint64_t found = next_unvisited(walk, side, part, part->routine.address);
		if (found)
			return found;
	}
	return 0;
}

/* What follows a trap, or a call that does not return, is unreachable unless the walk was there. */
static void mark_dead_code(Walk *walk, Side side, uint64_t start)
{
	g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	g_array_append_val(pending, start);
	while (pending->len) {
		uint64_t at = g_array_index(pending, uint64_t, pending->len - 1);
		g_array_set_size(pending, pending->len - 1);
		const Instruction *instruction =
			visits_have(walk, side, at) ? NULL : walk_instruction(walk, side, at);
		if (!instruction || !visits_add(walk, side, instruction))
			continue;
		Throw thrown = instruction->kind == INSTRUCTION_CALL
				       ? exception_tables_at(walk->exceptions[side],
							     instruction_end(instruction))
				       : (Throw){0};
		if (thrown.kind == THROW_LANDS)
			g_array_append_val(pending, thrown.landing_pad);
		if (instruction->target && instruction->kind != INSTRUCTION_CALL)
			g_array_append_val(pending, instruction->target);
		if (instruction_falls_through(instruction))
			g_array_append_val(pending, (uint64_t){instruction_end(instruction)});
	}
}

/* The input's first unvisited instruction that looks like one of the output, or 0. */
static uint64_t unvisited_like(const Walk *walk, uint64_t output)
{
	const Instruction *after = walk_instruction(walk, SIDE_OUTPUT, output);
	const Visited *own = &g_array_index(walk->sides[SIDE_INPUT].visited, Visited, 0);
	for (uint64_t at = own->routine.address;
	     after && (at = next_unvisited(walk, SIDE_INPUT, own, at));) {
		const Instruction *before = walk_instruction(walk, SIDE_INPUT, at);
		if (!before)
			break;
		if (before->kind == after->kind && before->operation == after->operation &&
		    instruction_reads(before) == instruction_reads(after) &&
		    instruction_writes(before) == instruction_writes(after))
			return at;
		at = instruction_end(before);
	}
	return 0;
}

/* Whether code that was not reached starts shortly after a call, and before the next. */
static bool unreached_follows(const Walk *walk, const Instruction *call)
{
	enum { FARTHEST_SKIP = 16 };
	for (uint64_t at = instruction_end(call);
	     at - instruction_end(call) <= FARTHEST_SKIP && walk_owns(walk, SIDE_INPUT, at);) {
		const Instruction *next = walk_instruction(walk, SIDE_INPUT, at);
		if (!next || next->kind == INSTRUCTION_TRAP)
			return false;
		if (next->kind != INSTRUCTION_NOTHING && !visits_have(walk, SIDE_INPUT, at))
			return true;
		if (next->kind == INSTRUCTION_CALL)
			return false;
		at = instruction_end(next);
	}
	return false;
}

/* -fsplit-stack's __morestack goes on past the `ret` that follows its call. */
static bool callee_may_return_elsewhere(const Walk *walk)
{
	const GArray *matches = walk->proof.matches;
	for (guint i = 0; i < matches->len; i++) {
		const Instruction *call = walk_instruction(
			walk, SIDE_INPUT, g_array_index(matches, Match, i).addresses[SIDE_INPUT]);
		if (!call || call->kind != INSTRUCTION_CALL || !call->target ||
		    !unreached_follows(walk, call))
			continue;
		const Callee *callee = callees_alone_at(walk->callees, call->target);
		if (callee->sees_return_address && callee->may_return)
			return true;
	}
	return false;
}

static void account_for_the_rest(Walk *walk)
{
	static const char open[] = "it jumps through a register to places that are not known";
	if (!first_unvisited(walk, SIDE_INPUT))
		return;
	if (callee_may_return_elsewhere(walk))
		walk_give_up(walk, "its callee reads its return address, and may go on at code "
				   "that nothing else leads to");
	/* With every way in known and followed, what is left of the output is unreachable. */
	if (walk->is_stopped ||
	    (!jumps_have_open_targets(walk) && !first_unvisited(walk, SIDE_OUTPUT)))
		return;
	for (guint i = 0; i < walk->dead_ends->len; i++)
		for (Side side = 0; side < SIDE_COUNT; side++)
			mark_dead_code(walk, side,
				       g_array_index(walk->dead_ends, Match, i).addresses[side]);
	if (walk->is_rigid || !first_unvisited(walk, SIDE_INPUT))
		return;
	if (jumps_have_open_targets(walk))
		walk_give_up(walk, open);

	/* BOLT keeps such code where another function may jump to it, or where it cannot tell. */
	walk->doubt = "it has code that no known path leads to";
	for (Match rest; !walk->is_stopped &&
			 (rest.addresses[SIDE_OUTPUT] = first_unvisited(walk, SIDE_OUTPUT));) {
		rest.addresses[SIDE_INPUT] = unvisited_like(walk, rest.addresses[SIDE_OUTPUT]);
		if (rest.addresses[SIDE_INPUT])
			walk_from(walk, rest, false);
		follow_labels(walk);
		if (!visits_have(walk, SIDE_OUTPUT, rest.addresses[SIDE_OUTPUT]))
			walk_give_up(walk, walk->doubt);
	}
	walk->doubt = NULL;
}

bool coverage_walk_all(Walk *walk, const GArray *data_labels)
{
	for (Side side = 0; side < SIDE_COUNT; side++)
		if (!visits_of(walk, side, walk_routine(walk, side)))
			return walk_give_up(walk, "its code is not in the file");
	traps_check_walk(walk);
	walk_entries(walk);
	follow_labels(walk);
	add_data_labels(walk, data_labels);
	add_outside_labels(walk);
	follow_labels(walk);
	jumps_check_tables(walk);
	follow_labels(walk);
	if (!walk->is_stopped)
		unreachable_check_walk(walk);
	if (!walk->is_stopped)
		account_for_the_rest(walk);
	if (walk->is_rigid && !walk->is_stopped)
		layout_check_rigid(walk);
	if (!walk->is_stopped && jump_tables_are_cut_short(walk->tables))
		walk_give_up(walk, "it is not known where one of its jump tables ends");
	return !walk->is_stopped;
}

GArray *coverage_list_unreached(const Walk *walk)
{
	const Visited *own = &g_array_index(walk->sides[SIDE_INPUT].visited, Visited, 0);
	GArray *unreached = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	uint64_t coming = next_unvisited(walk, SIDE_INPUT, own, own->routine.address);
	guint settled = 0;
	for (uint64_t at = own->routine.address; coming;) {
		const Instruction *instruction = walk_instruction(walk, SIDE_INPUT, at);
		if (!instruction || at > coming)
			break;
		if (at == coming || instruction->kind == INSTRUCTION_NOTHING)
			g_array_append_val(unreached, at);
		else
			g_array_set_size(unreached, settled);
		if (at == coming) {
			settled = unreached->len;
			coming =
				next_unvisited(walk, SIDE_INPUT, own, instruction_end(instruction));
		}
		at = instruction_end(instruction);
	}
	return unreached;
}
