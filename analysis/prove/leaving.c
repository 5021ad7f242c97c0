/* Whether a side has left its function, and for which. */
#include <string.h>

#include "analysis/prove/walk.h"

enum { LONGEST_PADDING = 64 };

static bool is_in_linkers_table(const Walk *walk, Side side, uint64_t address)
{
	const Region *region = image_region_at(walk_image(walk, side), address);
	return region && strstr(region->section->name, "plt");
}

/* A jump back to its own start is a loop, and one into a fragment stays in the function. */
bool leaving_is_tail_call(const Walk *walk, Side side, Point point)
{
	uint64_t address = point.address;
	const Routine *own = walk->function->routines[side];
	if (address - own->address < own->size && !point.inlining)
		return false;
	if (is_in_linkers_table(walk, side, address))
		return !is_in_linkers_table(walk, side, walk->last_jump[side]);
	if (side == SIDE_OUTPUT && !pairing_entry(walk->pairing, SIDE_OUTPUT, address))
		return pairing_entry(walk->pairing, SIDE_INPUT, address) &&
		       pairing_keeps_old_code(walk->pairing, address) &&
		       !image_routine_at(walk_image(walk, SIDE_INPUT), address)->is_fragment;
	const Routine *routine = image_routine_at(walk_image(walk, side), address);
	/* To BOLT, inlined code that leaves for a fragment makes a tail call. */
	if (routine && point.inlining && walk->last_jump[side] - routine->address >= routine->size)
		return true;
	return routine && routine->address == address && !routine->is_fragment;
}

/* The first instruction that does something, or `limit`. */
static uint64_t past_padding(const Walk *walk, Side side, uint64_t address, uint64_t limit)
{
	while (address < limit) {
		const Instruction *instruction = code_reader_at(walk->readers[side], address);
		if (!instruction || instruction->kind != INSTRUCTION_NOTHING)
			break;
		address = instruction_end(instruction);
	}
	return address;
}

uint64_t leaving_target(const Walk *walk, Side side, uint64_t target)
{
	const Routine *own = walk->function->routines[side];
	const Routine *routine = target - own->address < own->size
					 ? NULL
					 : image_routine_at(walk_image(walk, side), target);
	bool is_start = routine && !routine->is_fragment &&
			target - routine->address <= LONGEST_PADDING &&
			walk->last_jump[side] - routine->address >= routine->size &&
			past_padding(walk, side, routine->address, target) == target;
	return is_start ? routine->address : target;
}

uint64_t leaving_by_falling(const Walk *walk, const State *state, Side side, Point end)
{
	Value pointer = state->registers[side][walk->machine->stack_pointer];
	if (!end.has_run_on || !value_is_identical(pointer, (Value){BASE_STACK, 0}))
		return 0;
	uint64_t next = past_padding(walk, side, end.address, end.address + LONGEST_PADDING);
	const Routine *routine = image_routine_at(walk_image(walk, side), next);
	return routine && routine->address >= end.address && !routine->is_fragment
		       ? routine->address
		       : 0;
}

bool leaving_is_unreachable(const Walk *walk, uint64_t jump, uint64_t target)
{
	const Image *image = walk_image(walk, SIDE_INPUT);
	const Routine *own = walk->function->routines[SIDE_INPUT];
	const Routine *routine =
		jump - own->address < own->size ? own : image_routine_at(image, jump);
	return routine && target == routine->address + routine->size &&
	       !image_routine_at(image, target);
}
