#include "analysis/prove/state.h"

#include <string.h>

void state_copy(State *to, const State *from)
{
	to->held = from->held;
	to->epoch = from->epoch;
	to->memory = from->memory;
	for (RegisterSet left = from->held; left;) {
		unsigned reg = register_take(&left);
		memcpy(to->registers[reg], from->registers[reg], sizeof to->registers[reg]);
	}
	for (Side side = 0; side < SIDE_COUNT; side++) {
		to->slot_counts[side] = from->slot_counts[side];
		memcpy(to->slots[side], from->slots[side], from->slot_counts[side] * sizeof(Slot));
	}
}

static int64_t end_of(const Slot *slot)
{
	return (int64_t)slot->offset + slot->size;
}

/* The first slot that ends above an offset. */
static unsigned first_above(const State *state, Side side, int64_t offset)
{
	unsigned low = 0, high = state->slot_counts[side];
	while (low < high) {
		unsigned middle = (low + high) / 2;
		if (end_of(&state->slots[side][middle]) <= offset)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

const Slot *state_slot_at(const State *state, Side side, int64_t offset)
{
	unsigned index = first_above(state, side, offset);
	const Slot *slot = &state->slots[side][index];
	return index < state->slot_counts[side] && slot->offset == offset ? slot : NULL;
}

bool state_has_slots_in(const State *state, Side side, int64_t offset, unsigned size)
{
	unsigned index = first_above(state, side, offset);
	return index < state->slot_counts[side] && state->slots[side][index].offset < offset + size;
}

static Value part_of(const Slot *slot, int64_t offset, unsigned size)
{
	if (offset == slot->offset && (size == slot->size || slot->size <= WHOLE))
		return value_narrowed(slot->value, size);
	return value_unknown(hash_pair(value_key(value_narrowed(slot->value, slot->size)),
				       (uint64_t)(offset - slot->offset) << 8 | size),
			     size);
}

Value state_load(const State *state, Side side, int64_t offset, unsigned size, Gap gap)
{
	int64_t end = offset + size, covered = 0;
	uint64_t parts = size;
	bool has_private = false;
	for (unsigned i = first_above(state, side, offset);
	     i < state->slot_counts[side] && state->slots[side][i].offset < end; i++) {
		const Slot *slot = &state->slots[side][i];
		int64_t from = MAX(offset, slot->offset), to = MIN(end, end_of(slot));
		Value part = part_of(slot, from, (unsigned)(to - from));
		if (to - from == size && (slot->is_private || slot->offset == offset))
			return part;
		parts = hash_pair(parts + (uint64_t)(from - offset), value_key(part));
		covered += to - from;
		has_private |= slot->is_private;
	}

	Value shared = value_loaded(state->memory, value_in_stack(offset), size);
	if (gap == GAP_MEMORY && !has_private)
		return shared;
	if (gap == GAP_MEMORY && covered < size)
		parts = hash_pair(parts, value_key(shared));
	return value_unknown(
		hash_pair(parts, gap == GAP_GARBAGE && !covered ? (uint64_t)offset : 1), size);
}

static Slot remainder_of(const Slot *slot, int64_t from, int64_t to)
{
	unsigned size = (unsigned)(to - from);
	return (Slot){part_of(slot, from, size), (int32_t)from, (uint8_t)size, .is_private = true};
}

static bool replace(State *state, Side side, int64_t offset, unsigned size, const Slot *stored)
{
	Slot *slots = state->slots[side], added[3];
	unsigned first = first_above(state, side, offset), last = first, count = 0;
	int64_t end = offset + size;
	while (last < state->slot_counts[side] && slots[last].offset < end)
		last++;

	if (first < last && slots[first].is_private && slots[first].offset < offset)
		added[count++] = remainder_of(&slots[first], slots[first].offset, offset);
	if (stored)
		added[count++] = *stored;
	if (first < last && slots[last - 1].is_private && end_of(&slots[last - 1]) > end)
		added[count++] = remainder_of(&slots[last - 1], end, end_of(&slots[last - 1]));

	unsigned later = state->slot_counts[side] - last;
	if (first + count + later > MOST_SLOTS)
		return false;
	memmove(&slots[first + count], &slots[last], later * sizeof(Slot));
	for (unsigned i = 0; i < count; i++)
		slots[first + i] = added[i];
	state->slot_counts[side] = first + count + later;
	return true;
}

bool state_store(State *state, Side side, Slot slot)
{
	return replace(state, side, slot.offset, slot.size, &slot);
}

bool state_erase(State *state, Side side, int64_t offset, unsigned size)
{
	return replace(state, side, offset, size, NULL);
}

void state_forget_below(State *state, Side side, int64_t offset)
{
	unsigned gone = 0;
	while (gone < state->slot_counts[side] && state->slots[side][gone].offset < offset)
		gone++;
	Slot *last = gone ? &state->slots[side][gone - 1] : NULL;
	if (last && last->is_private && end_of(last) > offset) {
		*last = remainder_of(last, offset, end_of(last));
		gone--;
	}
	state->slot_counts[side] -= gone;
	if (gone)
		memmove(state->slots[side], &state->slots[side][gone],
			state->slot_counts[side] * sizeof(Slot));
}

void state_forget_shared(State *state)
{
	for (Side side = 0; side < SIDE_COUNT; side++) {
		unsigned kept = 0;
		for (unsigned i = 0; i < state->slot_counts[side]; i++)
			if (state->slots[side][i].is_private)
				state->slots[side][kept++] = state->slots[side][i];
		state->slot_counts[side] = kept;
	}
}
