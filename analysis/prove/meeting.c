#include "analysis/prove/meeting.h"

#include <string.h>

enum { MOST_CELLS = SIDE_COUNT * (REGISTER_LIMIT + MOST_SLOTS) };

/* A register or a slot of one side. */
typedef struct {
	Value *value; /* On the earlier paths, and then on all. */
	Value arriving;
	uint64_t place;
	uint8_t side;
	bool varies;
} Cell;

typedef struct {
	const Meeting *meeting;
	const MeetingHooks *hooks;
	const State *incoming;
	State *state;
	unsigned cell_count, group_count;
	bool has_changed;
	Cell cells[MOST_CELLS];
	/* Cells that vary stay equal if they were so before, and are so on the new path. */
	struct {
		uint64_t pair, name;
	} groups[2 * MOST_CELLS];
} Join;

MeetingResult meeting_start(Meeting *meeting, const State *first, const MeetingHooks *hooks)
{
	unsigned held = (unsigned)(__builtin_popcountll((uint64_t)first->held) +
				   __builtin_popcountll((uint64_t)(first->held >> 64)));
	size_t size =
		held * sizeof first->registers[0] +
		(first->slot_counts[SIDE_INPUT] + first->slot_counts[SIDE_OUTPUT]) * sizeof(Slot);
	if (size > meeting->capacity || !meeting->cells) {
		meeting->capacity = size + meeting->capacity / 2;
		meeting->cells = hooks->allocate(hooks->context, meeting->capacity);
	}
	char *next = meeting->cells;
	if (!next)
		return MEETING_FULL;

	meeting->held = first->held;
	for (RegisterSet left = first->held; left; next += sizeof first->registers[0])
		memcpy(next, first->registers[register_take(&left)], sizeof first->registers[0]);
	for (Side side = 0; side < SIDE_COUNT; side++) {
		meeting->slot_counts[side] = first->slot_counts[side];
		memcpy(next, first->slots[side], first->slot_counts[side] * sizeof(Slot));
		next += first->slot_counts[side] * sizeof(Slot);
	}
	return MEETING_CHANGED;
}

static void unpack(const Meeting *meeting, State *state)
{
	const char *next = meeting->cells;
	state->held = meeting->held;
	state->epoch = meeting->name;
	state->memory = hash_pair(meeting->name, 0);
	for (RegisterSet left = meeting->held; left; next += sizeof state->registers[0])
		memcpy(state->registers[register_take(&left)], next, sizeof state->registers[0]);
	for (Side side = 0; side < SIDE_COUNT; side++) {
		state->slot_counts[side] = meeting->slot_counts[side];
		memcpy(state->slots[side], next, meeting->slot_counts[side] * sizeof(Slot));
		next += meeting->slot_counts[side] * sizeof(Slot);
	}
}

void meeting_read(const Meeting *meeting, State *state)
{
	unpack(meeting, state);
	for (Side side = 0; side < SIDE_COUNT; side++)
		for (unsigned i = 0; i < state->slot_counts[side]; i++)
			state->slots[side][i].varies = false;
}

/* Most paths bring just what the first one did. */
static bool brings_the_same(const Meeting *meeting, const State *incoming)
{
	if (meeting->held != incoming->held || meeting->varies[SIDE_INPUT] ||
	    meeting->varies[SIDE_OUTPUT])
		return false;
	for (Side side = 0; side < SIDE_COUNT; side++)
		if (meeting->slot_counts[side] || incoming->slot_counts[side])
			return false;
	const Value *held = meeting->cells;
	for (RegisterSet left = meeting->held; left; held += SIDE_COUNT)
		if (memcmp(held, incoming->registers[register_take(&left)],
			   SIDE_COUNT * sizeof *held) != 0)
			return false;
	return true;
}

static void forget(const Join *join, Side side, Value value)
{
	if (value_is_sided(value) || value_is_in_stack(value))
		join->hooks->forget(join->hooks->context, side, value);
}

static Value arriving_in(const State *incoming, unsigned reg, Side side)
{
	return incoming->held & register_bit(reg)
		       ? incoming->registers[reg][side]
		       : value_unknown(name_of_part(incoming->epoch, reg), WHOLE);
}

static void list_registers(Join *join)
{
	const State *incoming = join->incoming;
	RegisterSet fresh = incoming->held & ~join->state->held;
	for (RegisterSet left = join->state->held | fresh; left;) {
		unsigned reg = register_take(&left);
		bool is_fresh = fresh & register_bit(reg);
		bool stays_unnamed = is_fresh && state_agrees_on(incoming, reg);
		join->has_changed |= is_fresh && !stays_unnamed;
		for (Side side = 0; side < SIDE_COUNT; side++)
			if (stays_unnamed)
				forget(join, side, incoming->registers[reg][side]);
			else
				join->cells[join->cell_count++] =
					(Cell){&state_register(join->state, reg)[side],
					       arriving_in(incoming, reg, side),
					       reg * SIDE_COUNT + side, side,
					       is_fresh || (join->meeting->varies[side] &
							    register_bit(reg))};
	}
}

static Gap gap_at(const Join *join, int64_t offset)
{
	return join->hooks->has_private_frame && offset < 0 ? GAP_ANY_GARBAGE : GAP_MEMORY;
}

/* Gives the earlier paths a private slot wherever the new one has. */
static bool cover_private_slots(Join *join, Side side)
{
	State *state = join->state;
	for (unsigned i = 0; i < join->incoming->slot_counts[side]; i++) {
		const Slot *other = &join->incoming->slots[side][i];
		Slot *own = (Slot *)state_slot_at(state, side, other->offset);
		if (!other->is_private || (own && own->size == other->size && own->is_private))
			continue;

		int64_t from = other->offset, end = from + other->size;
		for (unsigned j = 0; from < end; j++) {
			own = j < state->slot_counts[side] ? &state->slots[side][j] : NULL;
			if (own && own->offset + own->size <= from)
				continue;
			int64_t to = own ? MIN(own->offset, end) : end;
			if (own && to <= from) {
				join->has_changed |= !own->is_private;
				own->is_private = true;
				from = own->offset + own->size;
				continue;
			}
			unsigned size = (unsigned)(to - from);
			Value earlier = state_load(state, side, from, size, gap_at(join, from));
			if (!state_store(state, side,
					 (Slot){earlier, (int32_t)from, (uint8_t)size, true,
						other->is_spill, .varies = true}))
				return false;
			join->has_changed = true;
			from = to;
		}
	}
	return true;
}

static void list_slots(Join *join, Side side)
{
	State *state = join->state;
	unsigned kept = 0;
	for (unsigned i = 0; i < state->slot_counts[side]; i++) {
		Slot slot = state->slots[side][i];
		const Slot *other = state_slot_at(join->incoming, side, slot.offset);
		bool is_alike = other && other->size == slot.size;
		if (!is_alike && !slot.is_private) {
			join->has_changed = true;
			continue;
		}
		state->slots[side][kept] = slot;
		Value arriving = is_alike ? other->value
					  : state_load(join->incoming, side, slot.offset, slot.size,
						       gap_at(join, slot.offset));
		join->cells[join->cell_count++] =
			(Cell){&state->slots[side][kept++].value, arriving,
			       (uint64_t)(uint32_t)slot.offset << 16 | (side + 1U) << 8, side,
			       slot.varies};
	}
	state->slot_counts[side] = kept;
}

/* One table of the input can have several copies in the output. */
static bool has_two_addresses(const Join *join, const Cell *sided)
{
	for (unsigned i = 0; i < join->cell_count; i++) {
		const Cell *cell = &join->cells[i];
		if (values_agree(*cell->value, *sided->value) &&
		    values_agree(cell->arriving, sided->arriving) &&
		    cell->value->offset != cell->arriving.offset)
			return true;
	}
	return false;
}

static uint64_t name_of_group(Join *join, uint64_t before, uint64_t arriving, uint64_t place)
{
	uint64_t pair = hash_pair(before, arriving);
	for (unsigned i = 0; i < join->group_count; i++)
		if (join->groups[i].pair == pair)
			return join->groups[i].name;
	join->groups[join->group_count].pair = pair;
	return join->groups[join->group_count++].name = hash_pair(join->meeting->name, place + 1);
}

static Value joined(Join *join, Cell *cell)
{
	Value held = value_in_use(*cell->value), other = value_in_use(cell->arriving);
	bool keeps_form = value_is_sided(held) && value_form(held) == value_form(other) &&
			  !has_two_addresses(join, cell);
	if (!cell->varies && values_agree(held, other) && (keeps_form || !value_is_sided(held)))
		return held;

	cell->varies = true;
	uint64_t name = name_of_group(join, value_key(held), value_key(other), cell->place);
	if (value_low_size(held) && value_form(held) == value_form(other))
		return value_of_form(
			value_form(held),
			name_of_group(join, value_name(held), value_name(other), ~cell->place - 1),
			name);
	Value value =
		value_unknown(name, value_is_narrow(held) && value_is_narrow(other) ? 4 : WHOLE);
	value.base |= (held.base | other.base) & VALUE_COMPUTED;
	if (!value_is_narrow(value) && value_is_short_or_negative(held) &&
	    value_is_short_or_negative(other))
		value.base |= VALUE_EXTENDED;
	if (keeps_form)
		return (Value){value.base | value_form(held) << FORM_SHIFT, held.offset};
	forget(join, cell->side, held);
	forget(join, cell->side, other);
	return value;
}

static bool is_excused(Value input, Value output)
{
	return values_agree(input, output) || values_differ_by_leftover(input, output);
}

/* A difference between the sides is a leftover only if it is one on every path. */
static void keep_leftovers(const Cell cells[SIDE_COUNT], Value values[SIDE_COUNT])
{
	const Value before[] = {*cells[SIDE_INPUT].value, *cells[SIDE_OUTPUT].value};
	const Value other[] = {cells[SIDE_INPUT].arriving, cells[SIDE_OUTPUT].arriving};
	if (values_agree(values[SIDE_INPUT], values[SIDE_OUTPUT]) ||
	    !is_excused(before[SIDE_INPUT], before[SIDE_OUTPUT]) ||
	    !is_excused(other[SIDE_INPUT], other[SIDE_OUTPUT]))
		return;
	for (Side side = 0; side < SIDE_COUNT; side++)
		values[side].base |= (before[side].base | other[side].base) & VALUE_LEFTOVER;
}

/* Inside an inlined call, an unknown stack pointer is lower by as much on every path. */
static uint64_t distance_between(const Cell cells[SIDE_COUNT])
{
	Value input = *cells[SIDE_INPUT].value, output = *cells[SIDE_OUTPUT].value;
	Value other[] = {cells[SIDE_INPUT].arriving, cells[SIDE_OUTPUT].arriving};
	uint64_t distance = input.offset - output.offset;
	bool is_steady = input.base == output.base &&
			 other[SIDE_INPUT].base == other[SIDE_OUTPUT].base &&
			 other[SIDE_INPUT].offset - other[SIDE_OUTPUT].offset == distance;
	return is_steady && value_form(input) <= FORM_STACK &&
			       value_form(other[SIDE_INPUT]) <= FORM_STACK
		       ? distance
		       : 0;
}

static void join_register(Join *join, Cell cells[SIDE_COUNT], Value values[SIDE_COUNT])
{
	uint64_t distance = cells->place / SIDE_COUNT == join->hooks->stack_pointer
				    ? distance_between(cells)
				    : 0;
	values[SIDE_OUTPUT] = joined(join, &cells[SIDE_OUTPUT]);
	if (distance) {
		values[SIDE_INPUT] =
			(Value){values[SIDE_OUTPUT].base, values[SIDE_OUTPUT].offset + distance};
		cells[SIDE_INPUT].varies = cells[SIDE_OUTPUT].varies;
	} else {
		values[SIDE_INPUT] = joined(join, &cells[SIDE_INPUT]);
	}
	keep_leftovers(cells, values);
}

MeetingResult meeting_join(Meeting *meeting, const State *incoming, const MeetingHooks *hooks)
{
	if (brings_the_same(meeting, incoming))
		return MEETING_SAME;
	State state;
	Join join;
	join.meeting = meeting;
	join.hooks = hooks;
	join.incoming = incoming;
	join.state = &state;
	join.cell_count = join.group_count = 0;
	join.has_changed = false;
	unpack(meeting, &state);

	list_registers(&join);
	unsigned register_cells = join.cell_count;
	for (Side side = 0; side < SIDE_COUNT; side++) {
		if (!cover_private_slots(&join, side))
			return MEETING_FULL;
		list_slots(&join, side);
	}

	Value values[MOST_CELLS];
	for (unsigned i = 0; i < register_cells; i += SIDE_COUNT)
		join_register(&join, &join.cells[i], &values[i]);
	for (unsigned i = register_cells; i < join.cell_count; i++) {
		values[i] = joined(&join, &join.cells[i]);
		values[i].base |=
			(join.cells[i].value->base | join.cells[i].arriving.base) & VALUE_LEFTOVER;
	}
	for (unsigned i = 0; i < join.cell_count; i++) {
		const Cell *cell = &join.cells[i];
		join.has_changed |= !value_is_identical(*cell->value, values[i]);
		*cell->value = values[i];
		if (i >= register_cells)
			((Slot *)cell->value)->varies = cell->varies;
		else if (cell->varies)
			meeting->varies[cell->side] |=
				register_bit((unsigned)cell->place / SIDE_COUNT);
	}
	return join.has_changed ? meeting_start(meeting, &state, hooks) : MEETING_SAME;
}
