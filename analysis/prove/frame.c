/* The stack slots of a walk that follows the frame. */
#include <stdlib.h>

#include "analysis/prove/walk.h"

Value frame_load(const State *state, Side side, Value address, unsigned size)
{
	int64_t offset = (int64_t)address.offset;
	uint64_t parts = 0;
	for (unsigned i = 0; i < state->slot_count; i++) {
		const Slot *slot = &state->slots[i];
		if (slot->side != side || slot->offset >= offset + size ||
		    offset >= slot->offset + slot->size)
			continue;
		if (slot->offset == offset && slot->size >= size &&
		    (slot->size == size || slot->size <= WHOLE))
			return value_narrowed(slot->value, size);
		parts += hash_pair(value_key(slot->value),
				   (uint64_t)(slot->offset - offset) << 8 | slot->size);
	}

	/* Locals that nothing else reaches may lie elsewhere on the other side. */
	Mix mix = {.name = hash_pair(hash_pair(state->memory, parts), size)};
	if (state->has_escaped || offset >= 0)
		mix_add(&mix, address);
	return mix_result(&mix, 0, size);
}

bool frame_is_callers(const Walk *walk, Value value)
{
	for (unsigned reg = 0; reg < walk->machine->register_count; reg++)
		if (walk->roles[reg] == ROLE_SAVED &&
		    value_is_identical(value, walk_entry_value(reg)))
			return true;
	return false;
}

bool frame_store(Walk *walk, State *state, Side side, Value address, unsigned size, Value value)
{
	Slot slot = {value, (int32_t)address.offset, (uint8_t)size, side,
		     size == WHOLE && frame_is_callers(walk, value)};
	if (!state_store(state, slot))
		walk->doubt = "its frame has more slots than are followed";
	return slot.is_save;
}

/* Where BOLT moves a push, the slots under it move by its size. */
bool frame_may_shift(const State *state, Value input, Value output)
{
	uint64_t layouts[SIDE_COUNT] = {0};
	int64_t saves = 0, shift = (int64_t)(output.offset - input.offset);
	for (unsigned i = 0; i < state->slot_count; i++) {
		const Slot *slot = &state->slots[i];
		if (!slot->is_save)
			continue;
		layouts[slot->side] += hash_pair(value_key(slot->value), (uint64_t)slot->offset);
		saves++;
	}
	return value_is_in_stack(input) && value_is_in_stack(output) && shift % WHOLE == 0 &&
	       llabs(shift) <= WHOLE * saves && layouts[SIDE_INPUT] != layouts[SIDE_OUTPUT];
}
