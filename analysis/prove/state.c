#include "analysis/prove/state.h"

#include <string.h>

enum { MOST_CELLS = REGISTER_CELLS + MOST_SLOTS, STEADY = 0xffff };

struct Meeting {
	uint64_t name;
	/* Cells that vary, yet are equal on every path so far, have the first of them as leader. */
	uint16_t leaders[MOST_CELLS];
	State state;
};

static size_t state_size(const State *state)
{
	return offsetof(State, slots) + state->slot_count * sizeof(Slot);
}

void state_copy(State *to, const State *from)
{
	memcpy(to, from, state_size(from));
}

static void forget_where(State *state, bool (*is_gone)(const Slot *, const Slot *), const Slot *by)
{
	unsigned kept = 0;
	for (unsigned i = 0; i < state->slot_count; i++)
		if (!is_gone(&state->slots[i], by))
			state->slots[kept++] = state->slots[i];
	state->slot_count = kept;
}

static bool overlaps(const Slot *a, const Slot *b)
{
	return a->side == b->side && a->offset < b->offset + b->size &&
	       b->offset < a->offset + a->size;
}

static bool is_below(const Slot *slot, const Slot *limit)
{
	return slot->side == limit->side && slot->offset < limit->offset;
}

static bool is_reachable(const Slot *slot, const Slot *unused G_GNUC_UNUSED)
{
	/* Half an address is a compiler's spill, to which nothing points. */
	return !slot->is_save && !value_is_exactly(slot->value, BASE_PAGE);
}

bool state_store(State *state, Slot slot)
{
	forget_where(state, overlaps, &slot);
	if (state->slot_count == MOST_SLOTS)
		return false;
	state->slots[state->slot_count++] = slot;
	return true;
}

void state_forget_below(State *state, Side side, int64_t offset)
{
	forget_where(state, is_below, &(Slot){.offset = (int32_t)offset, .side = side});
}

void state_forget_escaped(State *state)
{
	if (state->has_escaped)
		forget_where(state, is_reachable, NULL);
}

static Value *cell_of(const State *state, unsigned cell)
{
	return cell < REGISTER_CELLS ? (Value *)state->registers + cell
				     : (Value *)&state->slots[cell - REGISTER_CELLS].value;
}

/* By the leader's place and not by its index, which changes when a slot is dropped. */
static Value varying(const Meeting *meeting, unsigned leader, Value like)
{
	const Slot *slot =
		leader < REGISTER_CELLS ? NULL : &meeting->state.slots[leader - REGISTER_CELLS];
	uint64_t place =
		slot ? (uint64_t)(uint32_t)slot->offset << 16 | (slot->side + 1U) << 8 : leader;
	Value value = value_unknown(hash_pair(meeting->name, place));
	value.base |= like.base & (VALUE_SIDE_BITS | VALUE_NARROW);
	value.offset = value_is_sided(like) ? like.offset : 0;
	return value;
}

size_t meeting_size(const State *first)
{
	return offsetof(Meeting, state) + state_size(first);
}

static void generalize(Meeting *meeting, const Machine *machine)
{
	State *state = &meeting->state;
	for (unsigned reg = 0; reg < machine->register_count; reg++) {
		Value before = state->registers[SIDE_INPUT][reg];
		bool frames = reg == machine->stack_pointer || reg == machine->frame_pointer;
		if ((frames && value_is_in_stack(before)) || value_is_exactly(before, BASE_LABEL) ||
		    value_is_exactly(before, BASE_PAGE) ||
		    value_key(before) != value_key(state->registers[SIDE_OUTPUT][reg]))
			continue;

		Value named = value_unknown(meeting->name + reg * 0x2545f4914f6cdd18U);
		for (Side side = 0; side < SIDE_COUNT; side++) {
			Value *value = &state->registers[side][reg];
			value->offset = value_is_sided(*value) ? value->offset : 0;
			value->base = named.base | (value->base & VALUE_SIDE_BITS);
			meeting->leaders[side * REGISTER_LIMIT + reg] = (uint16_t)reg;
		}
	}
}

Meeting *meeting_init(void *memory, uint64_t name, const State *first, const Machine *machine)
{
	Meeting *meeting = memory;
	meeting->name = name;
	memset(meeting->leaders, 0xff,
	       (REGISTER_CELLS + first->slot_count) * sizeof *meeting->leaders);
	state_copy(&meeting->state, first);
	meeting->state.memory = name;
	if (machine)
		generalize(meeting, machine);
	return meeting;
}

/* Drops the slots that the other path lacks, and lists its values for the rest. */
static bool align_slots(Meeting *meeting, const State *incoming, const Value **others)
{
	State *state = &meeting->state;
	unsigned kept = 0, before = state->slot_count;
	for (unsigned i = 0, next = 0; i < before; i++) {
		const Slot *slot = &state->slots[i], *other = NULL;
		for (unsigned tried = 0; !other && tried < incoming->slot_count; tried++, next++) {
			const Slot *candidate = &incoming->slots[next % incoming->slot_count];
			if (candidate->offset == slot->offset && candidate->side == slot->side &&
			    candidate->size == slot->size)
				other = candidate;
		}
		if (!other)
			continue;
		meeting->leaders[REGISTER_CELLS + kept] = meeting->leaders[REGISTER_CELLS + i];
		state->slots[kept] = *slot;
		others[kept++] = &other->value;
	}
	state->slot_count = kept;
	return kept < before;
}

typedef struct {
	const State *incoming;
	const Value *slots[MOST_SLOTS];
} Arrival;

static Value arriving(const Arrival *arrival, unsigned cell)
{
	return cell < REGISTER_CELLS ? *cell_of(arrival->incoming, cell)
				     : *arrival->slots[cell - REGISTER_CELLS];
}

static bool keeps_address(Value held, Value other)
{
	return !value_is_sided(held) || (value_is_sided(other) && held.offset == other.offset);
}

static bool covers(const Meeting *meeting, const Arrival *arrival, unsigned cell)
{
	Value held = *cell_of(&meeting->state, cell), other = arriving(arrival, cell);
	unsigned leader = meeting->leaders[cell];
	if (leader == STEADY)
		return value_is_identical(held, other) ||
		       (!value_is_sided(held) && value_key(held) == value_key(other));
	return keeps_address(held, other) && (!value_is_narrow(held) || value_is_narrow(other)) &&
	       (leader == cell || value_key(other) == value_key(arriving(arrival, leader)));
}

/* Cells stay equal only if they were so before and are so on the new path. */
static void regroup(Meeting *meeting, const Arrival *arrival)
{
	State *state = &meeting->state;
	uint64_t groups[MOST_CELLS];
	uint16_t group_leaders[MOST_CELLS];
	unsigned group_count = 0;
	for (unsigned cell = 0; cell < REGISTER_CELLS + state->slot_count; cell++) {
		Value *held = cell_of(state, cell), other = arriving(arrival, cell);
		if (!keeps_address(*held, other))
			*held = (Value){held->base & ~(uint64_t)VALUE_SIDE_BITS, 0};
		if (meeting->leaders[cell] == STEADY && value_key(*held) == value_key(other))
			continue;

		uint64_t pair = hash_pair(value_key(*held), value_key(other));
		unsigned group = 0;
		// cppcheck-suppress uninitvar
		while (group < group_count && groups[group] != pair)
			group++;
		if (group == group_count) {
			groups[group_count] = pair;
			group_leaders[group_count++] = (uint16_t)cell;
		}

		state->has_escaped |= value_is_in_stack(*held) || value_is_in_stack(other);
		bool is_narrow = value_is_narrow(*held) && value_is_narrow(other);
		Value like = {(held->base & VALUE_SIDE_BITS) | is_narrow, held->offset};
		meeting->leaders[cell] = group_leaders[group];
		*held = varying(meeting, group_leaders[group], like);
		if (cell >= REGISTER_CELLS)
			state->slots[cell - REGISTER_CELLS].is_save = false;
	}
}

bool meeting_join(Meeting *meeting, const State *incoming)
{
	Arrival arrival;
	arrival.incoming = incoming;
	bool is_covered = !align_slots(meeting, incoming, arrival.slots);
	for (unsigned cell = 0; is_covered && cell < REGISTER_CELLS + meeting->state.slot_count;
	     cell++)
		is_covered = covers(meeting, &arrival, cell);
	if (!is_covered)
		regroup(meeting, &arrival);

	bool escapes =
		incoming->has_escaped && !meeting->state.has_escaped && meeting->state.slot_count;
	meeting->state.has_escaped |= incoming->has_escaped;
	return !is_covered || escapes;
}

const State *meeting_state(const Meeting *meeting)
{
	return &meeting->state;
}
