#include "analysis/prove/rules/frames.h"
#include "analysis/prove/rules/leftovers.h"

enum { STACK_ALIGNMENT = 16, REALIGNED_SHIFT = 28, MOST_REALIGNMENTS = 6, FARTHEST_SLOT = 4096 };

static void no_room(Walk *walk)
{
	walk_give_up(walk, "its frame has more slots than are followed");
}

/* The mask as `base` and the pointer before it as `offset`; NULL for a place above any. */
static const Value *realignment_at(const Walk *walk, int64_t offset)
{
	int64_t number = (-offset + (INT64_C(1) << (REALIGNED_SHIFT - 1))) >> REALIGNED_SHIFT;
	return number > 0 && number <= walk->frame.realignments->len
		       ? &g_array_index(walk->frame.realignments, Value, number - 1)
		       : NULL;
}

/* Returns whether a signal would overwrite the place. */
static bool note_access(Pair *pair, Side side, const Instruction *instruction, int64_t offset)
{
	Walk *walk = pair->walk;
	SideRecord *record = &walk->sides[side];
	Value pointer = walk_stack_pointer(walk, pair->state, side);
	record->lowest = MIN(record->lowest, offset);
	record->highest = MAX(record->highest, offset);
	if (instruction->alignment)
		record->aligned[instruction->alignment / 32] |=
			UINT64_C(1) << (uint64_t)offset % instruction->alignment;
	if (!value_is_in_stack(pointer))
		return false;
	const Value *realigned = realignment_at(walk, (int64_t)pointer.offset);
	if (realigned && walk->method.frame != FRAME_EXACT && !realignment_at(walk, offset) &&
	    offset < (int64_t)realigned->offset)
		walk_give_up(walk, "it reaches its realigned frame from the old one too");
	/* AArch64 faults on any access through a stack pointer that is not aligned. */
	if (!walk->machine->return_address_size)
		record->aligned[0] |= UINT64_C(1) << pointer.offset % STACK_ALIGNMENT;

	int64_t depth = (int64_t)pointer.offset - offset;
	if (depth <= 0 || instruction->update.reg == walk->machine->stack_pointer)
		return false;
	walk->frame.uses_red_zone = true;
	if (depth > walk->machine->red_zone && !record->below_stack)
		record->below_stack = instruction->address;
	return depth > walk->machine->red_zone;
}

static Gap gap_at(const Walk *walk, int64_t offset)
{
	return walk->method.frame == FRAME_PRIVATE && offset < 0 ? GAP_GARBAGE : GAP_MEMORY;
}

static bool moves_stack(const Walk *walk, const Instruction *access)
{
	return access->update.reg == walk->machine->stack_pointer;
}

Value frames_load(Pair *pair, Side side, const Instruction *instruction, Value address,
		  unsigned size)
{
	int64_t offset = (int64_t)address.offset;
	note_access(pair, side, instruction, offset);
	Gap gap = gap_at(pair->walk, offset);
	Value value = value_in_use(state_load(pair->state, side, offset, size, gap));
	if (side != SIDE_INPUT || !moves_stack(pair->walk, instruction) ||
	    !pair->walk->machine->return_address_size)
		return value_form(value) == FORM_PAGE ? leftover_of(value) : value;
	/* A compiler pops padding to free it. */
	const Slot *slot = state_slot_at(pair->state, side, offset);
	bool is_padding = slot && slot->size >= size
				  ? slot->value.base & VALUE_LEFTOVER
				  : gap == GAP_GARBAGE &&
					    !state_has_slots_in(pair->state, side, offset, size);
	return is_padding ? leftover_of(value) : value;
}

static bool is_entry_value(Value value, RegisterSet registers)
{
	while (registers)
		if (values_agree(value, value_at_entry(register_take(&registers))))
			return true;
	return false;
}

/* Some compilers save by a move. Only the unwind rules tell that from a store to a local. */
static bool rules_show_save(Walk *walk, const Instruction *store, int64_t offset)
{
	uint8_t reg = store->reads[0].reg;
	if (!walk->machine->return_address_size || reg >= FRAME_REGISTERS ||
	    !walk_row_at(walk, SIDE_INPUT, store->address))
		return false;
	const GArray *rows = walk->sides[SIDE_INPUT].rules.rows;
	walk->work_left -= rows->len;
	for (guint i = 0; i < rows->len; i++) {
		Rule rule = g_array_index(rows, FrameRow, i).registers[reg];
		if (rule.kind == RULE_SAVED &&
		    rule.number == offset - walk->machine->return_address_size)
			return true;
	}
	return false;
}

static bool is_save(Pair *pair, Side side, const Instruction *store, int64_t offset, Value value)
{
	Walk *walk = pair->walk;
	if (store->kind != INSTRUCTION_STORE || store->store.size != WHOLE ||
	    store->read_count != 1)
		return false;
	const Slot *own = state_slot_at(pair->state, SIDE_INPUT, offset);
	bool was_save = own && own->is_private && own->size == WHOLE && !own->is_spill;
	if (side == SIDE_OUTPUT)
		return was_save && (moves_stack(walk, store) || is_entry_value(value, walk->saved));
	bool is_callers = !walk->method.shares_saves && is_entry_value(value, walk->saved);
	bool saves = moves_stack(walk, store)
			     ? was_save || is_callers || pair_event(pair, side)->next.inlining
			     : is_callers && rules_show_save(walk, store, offset);
	if (saves && walk->is_first_visit)
		g_array_append_val(walk->frame.saves, offset);
	return saves;
}

bool frames_take_for_save(Pair *pair)
{
	const Event *store = pair_event(pair, SIDE_OUTPUT);
	int64_t offset = (int64_t)store->place.offset;
	return pair->walk->method.frame == FRAME_SHARED && store->kind == EVENT_STORE &&
	       value_is_in_stack(store->place) &&
	       is_save(pair, SIDE_OUTPUT, store->instruction, offset, store->stored[0]) &&
	       state_store(pair->state, SIDE_OUTPUT,
			   (Slot){store->stored[0], (int32_t)offset, WHOLE, .is_private = true});
}

static bool has_frame_pointer(Pair *pair, Side side)
{
	const Machine *machine = pair->walk->machine;
	return machine->return_address_size &&
	       values_agree(state_register(pair->state, machine->frame_pointer)[side],
			    value_in_stack(-WHOLE));
}

void frames_check_pointer(Pair *pair, Side side, const Instruction *instruction)
{
	const Machine *machine = pair->walk->machine;
	const Memory *memory = instruction->store.size ? &instruction->store : &instruction->load;
	bool is_access = memory->size && memory->base == machine->frame_pointer &&
			 memory->index == NO_REGISTER && instruction->kind != INSTRUCTION_EFFECT;
	for (unsigned i = 0; i < instruction->read_count; i++)
		is_access &= instruction->reads[i].reg != machine->frame_pointer;
	bool ends_frame =
		instruction->write_count && instruction->writes[0].reg == machine->stack_pointer;
	if (!is_access && !ends_frame &&
	    (instruction_reads(instruction) & register_bit(machine->frame_pointer)) &&
	    has_frame_pointer(pair, side))
		walk_give_up(pair->walk, "pointers lead to its locals");
}

/* Whether a slot that both sides store under FRAME_SHARED keeps its value for a load. */
static bool is_forwarded(Pair *pair, Side side, const Instruction *store, Value value)
{
	Walk *walk = pair->walk;
	bool is_framed =
		store->store.base == walk->machine->frame_pointer && has_frame_pointer(pair, side);
	walk->frame.has_framed_store |= is_framed;
	return (is_framed && walk->method.forwards_locals) || is_entry_value(value, walk->saved) ||
	       (value_is_in_stack(value) && moves_stack(walk, store));
}

bool frames_store(Pair *pair, Side side, const Instruction *instruction, Value place, Value value)
{
	Walk *walk = pair->walk;
	FrameModel model = walk->method.frame;
	int64_t offset = (int64_t)place.offset;
	unsigned size = instruction->store.size;
	if (pair->runs[side].must_wait)
		return true;
	bool is_private =
		value_is_in_stack(place) &&
		(model == FRAME_PRIVATE ? offset + size <= 0
					: model == FRAME_SHARED &&
						  is_save(pair, side, instruction, offset, value));
	if (!is_private)
		walk_let_escape(walk, side, value);
	if (!value_is_in_stack(place))
		return true;

	/* A spilled table or page is remembered across calls: nothing points at a compiler's spill.
	 */
	Form form = value_form(value);
	bool is_spill = !is_private &&
			(form == FORM_PAGE || (form == FORM_TABLE && !walk->method.shares_saves));
	if (is_spill && form == FORM_TABLE && side == SIDE_INPUT && walk->is_first_visit)
		g_array_append_val(walk->frame.saves, offset);
	bool is_pushed = moves_stack(walk, instruction) && walk->machine->return_address_size &&
			 form == FORM_PLAIN && !(instruction_reads(instruction) & walk->saved);
	Slot slot = {value,
		     (int32_t)offset,
		     (uint8_t)size,
		     is_private || is_spill,
		     .is_spill = is_spill,
		     .is_pushed = is_pushed};
	bool is_kept = !note_access(pair, side, instruction, offset) &&
		       (model == FRAME_PRIVATE || is_private || form >= FORM_PAGE ||
			(model == FRAME_SHARED && is_forwarded(pair, side, instruction, value)));
	if (!(is_kept ? state_store(pair->state, side, slot)
		      : state_erase(pair->state, side, offset, size)))
		no_room(walk);
	return !is_private;
}

void frames_scratch(Pair *pair, Side side, const Instruction *instruction)
{
	Walk *walk = pair->walk;
	Value pointer = walk_stack_pointer(walk, pair->state, side);
	Slot slot = {value_unknown(hash_pair(instruction->address, side), WHOLE),
		     (int32_t)((int64_t)pointer.offset + instruction->store.displacement),
		     instruction->store.size, .is_private = true};
	if (walk->method.frame != FRAME_PRIVATE || !value_is_in_stack(pointer))
		walk->frame.has_scratched = true;
	else if (!state_store(pair->state, side, slot))
		no_room(walk);
}

void frames_note_stack_pointer(Pair *pair, Side side)
{
	Walk *walk = pair->walk;
	State *state = pair->state;
	Value pointer = walk_stack_pointer(walk, state, side);
	if (walk->method.frame == FRAME_PRIVATE && !value_is_in_stack(pointer))
		walk_let_escape(walk, side, value_in_stack(0));
	else if (walk->method.frame == FRAME_PRIVATE)
		state_forget_below(state, side, (int64_t)pointer.offset - walk->machine->red_zone);

	/* What was popped is dead. It stays, since the output's saves are still to be laid on it.
	 */
	for (unsigned i = 0;
	     walk->method.frame == FRAME_SHARED && value_is_in_stack(pointer) &&
	     i < state->slot_counts[side] && state->slots[side][i].offset < (int64_t)pointer.offset;
	     i++)
		if (state->slots[side][i].is_private)
			state->slots[side][i].value = leftover_of(state->slots[side][i].value);
}

void frames_allocate(Pair *pair, Side side, Value before, Value after)
{
	int64_t size = (int64_t)(before.offset - after.offset);
	if (pair->walk->method.frame == FRAME_SHARED && value_is_in_stack(before) &&
	    value_is_in_stack(after) && size > 0 && size <= INT32_MAX &&
	    !state_erase(pair->state, side, (int64_t)after.offset, (unsigned)size))
		no_room(pair->walk);
}

bool frames_realign(Walk *walk, Value pointer, Value mask, Value *result)
{
	GArray *known = walk->frame.realignments;
	Value wanted = {mask.offset, pointer.offset};
	if (!value_is_in_stack(pointer) || !value_is_constant(mask) ||
	    (-mask.offset & ~mask.offset) || -mask.offset - STACK_ALIGNMENT > UINT16_MAX)
		return false;
	guint index = 0;
	while (index < known->len &&
	       !value_is_identical(g_array_index(known, Value, index), wanted))
		index++;
	if (index == MOST_REALIGNMENTS)
		return false;
	if (index == known->len)
		g_array_append_val(known, wanted);
	*result = value_in_stack(-(((int64_t)index + 1) << REALIGNED_SHIFT) -
				 walk->machine->return_address_size);
	return true;
}

/* Padding for the whole frame is. Padding between two arguments is not. */
static bool is_under_saves(const Pair *pair, const Slot *slot, RegisterSet saves)
{
	const Slot *above = state_slot_at(pair->state, SIDE_INPUT, slot->offset + WHOLE);
	return !above || is_entry_value(above->value, saves);
}

/* The end of the input's slots that a callee may read. Its arguments lie under the first save. */
static int64_t end_of_arguments(Pair *pair, const Callee *callee, int64_t pointer)
{
	const Walk *walk = pair->walk;
	const State *state = pair->state;
	if (pair_event(pair, SIDE_INPUT)->kind != EVENT_CALL)
		return INT32_MAX;
	if (callee->argument_bytes != UNKNOWN_ARGUMENTS)
		return pointer + callee->argument_bytes;

	RegisterSet general =
		~walk->machine->vectors & (register_bit(walk->machine->register_count - 1) - 1);
	RegisterSet results = walk->machine->results,
		    first_result = register_bit(register_take(&results));
	RegisterSet no_arguments = general & ~(walk->machine->arguments & ~first_result);
	if (!walk->machine->return_address_size)
		no_arguments &= ~first_result;
	for (unsigned i = 0; i < state->slot_counts[SIDE_INPUT]; i++) {
		const Slot *slot = &state->slots[SIDE_INPUT][i];
		if (slot->offset >= pointer && slot->is_private && slot->size == WHOLE &&
		    is_entry_value(slot->value, no_arguments) &&
		    (is_entry_value(slot->value,
				    walk->saved | register_bit(walk->machine->link_register)) ||
		     is_under_saves(pair, slot, no_arguments)))
			return slot->offset;
	}
	return 0;
}

static bool check_arguments(Pair *pair, const Callee *callee, int64_t pointer, int64_t shift)
{
	Walk *walk = pair->walk;
	State *state = pair->state;
	state_forget_below(state, SIDE_INPUT, pointer);
	int64_t end = end_of_arguments(pair, callee, pointer);
	if (shift && end > pointer && (walk->method.frame == FRAME_SHARED || end > 0))
		return walk_give_up(walk,
				    "its callee may take arguments from a frame that has moved");
	for (unsigned i = 0; i < state->slot_counts[SIDE_INPUT]; i++) {
		const Slot *slot = &state->slots[SIDE_INPUT][i];
		if (slot->offset >= end || !slot->is_private ||
		    (slot->value.base & VALUE_LEFTOVER) || value_form(slot->value) == FORM_PAGE)
			continue;
		Value before = value_narrowed(slot->value, slot->size);
		Value after = state_load(state, SIDE_OUTPUT, slot->offset + shift, slot->size,
					 gap_at(walk, slot->offset + shift));
		if (!values_agree(before, after)) {
			/* Unless its code says so, the slot may be a local, whose store is dead. */
			if (callee->argument_bytes == UNKNOWN_ARGUMENTS)
				return walk_give_up(
					walk,
					"a slot differs that may be an argument of its callee");
			return walk_refute(walk, TOPIC_STACK, pair_place(pair),
					   "passes another argument in the stack");
		}
		walk_let_escape(walk, SIDE_OUTPUT, after);
	}
	return true;
}

bool frames_check_call(Pair *pair, const Callee *callee)
{
	Walk *walk = pair->walk;
	const Machine *machine = walk->machine;
	Value before = walk_stack_pointer(walk, pair->state, SIDE_INPUT);
	Value after = walk_stack_pointer(walk, pair->state, SIDE_OUTPUT);
	if (walk->method.frame == FRAME_EXACT || !value_is_in_stack(before) ||
	    !value_is_in_stack(after))
		return values_agree(before, after) ||
		       walk_refute(walk, TOPIC_STACK, pair_place(pair),
				   "the stack pointer differs at a call");

	int64_t shift = (int64_t)(after.offset - before.offset);
	guint depth = walk_inlining(walk, pair_event(pair, SIDE_INPUT)->next.inlining)->depth;
	if (!callee->is_balanced && callee->may_return)
		return walk_give_up(walk, "its callee does not leave the stack as it was");
	const Value *realigned = realignment_at(walk, (int64_t)before.offset);
	bool is_aligned = realigned ? realigned == realignment_at(walk, (int64_t)after.offset) &&
					      !((uint64_t)shift & ~realigned->base)
				    : shift % STACK_ALIGNMENT == 0;
	if (!is_aligned && callee->needs_alignment)
		return walk_refute(walk, TOPIC_STACK, pair_place(pair),
				   "the stack is not aligned at a call");
	if (walk->method.frame == FRAME_SHARED &&
	    shift != (int64_t)depth * machine->return_address_size)
		return walk_refute(walk, TOPIC_STACK, pair_place(pair),
				   "the frame has moved, though pointers lead into it");
	/* Profilers walk AArch64's chain of frame records, though the code may never read it. */
	if (machine->link_register != NO_REGISTER && !depth &&
	    !state_agrees_on(pair->state, machine->frame_pointer) &&
	    value_is_in_stack(state_register(pair->state, machine->frame_pointer)[SIDE_INPUT]))
		return walk_refute(walk, TOPIC_STACK, pair_place(pair),
				   "the frame pointer differs at a call");
	return check_arguments(pair, callee, (int64_t)before.offset, shift);
}

/* A callee may write its arguments, which are what was pushed if it does not show them. After a
 * second return, any local may have changed. */
static void rename_slots(Pair *pair, Side side, int64_t start, int64_t end, bool only_pushed)
{
	State *state = pair->state;
	for (unsigned i = 0; i < state->slot_counts[side]; i++) {
		Slot *slot = &state->slots[side][i];
		if (slot->offset >= start && slot->offset < end &&
		    (!only_pushed || slot->is_pushed) &&
		    !is_entry_value(slot->value, pair->walk->saved))
			slot->value = value_unknown(
				hash_pair(state->memory + value_key(value_narrowed(slot->value,
										   slot->size)),
					  (uint64_t)(slot->offset - start)),
				slot->size);
	}
}

void frames_complete_call(Pair *pair, const Callee *callee)
{
	state_forget_shared(pair->state);
	for (Side side = 0; side < SIDE_COUNT; side++) {
		Value pointer = walk_stack_pointer(pair->walk, pair->state, side);
		int64_t start = (int64_t)pointer.offset;
		if (!value_is_in_stack(pointer))
			continue;
		state_forget_below(pair->state, side, start);
		if (!callee)
			continue;
		bool is_open = callee->argument_bytes == UNKNOWN_ARGUMENTS || callee->returns_twice;
		bool writes = callee->writes_arguments || callee->returns_twice;
		if (is_open || writes)
			rename_slots(pair, side, start,
				     is_open ? 0 : start + callee->argument_bytes, !writes);
	}
}

static bool points_at_a_save(const Walk *walk)
{
	for (guint i = 0; i < walk->frame.saves->len; i++)
		for (guint j = 0; j < walk->frame.escapes->len; j++)
			if (g_array_index(walk->frame.escapes, uint64_t, j) -
				    g_array_index(walk->frame.saves, uint64_t, i) <
			    WHOLE)
				return true;
	return false;
}

void frames_check_walk(Walk *walk)
{
	const SideRecord *input = &walk->sides[SIDE_INPUT], *output = &walk->sides[SIDE_OUTPUT];
	Match entry = {{walk_routine(walk, SIDE_INPUT)->address,
			walk_routine(walk, SIDE_OUTPUT)->address}};
	if (walk->frame.has_scratched && walk->frame.uses_red_zone)
		walk_give_up(walk, "code that BOLT added shares the red zone with its locals");
	/* What is lost there shows later as some other difference, but this is its cause. */
	if (output->below_stack && !input->below_stack && walk->proof.state == PROOF_REFUTED)
		walk_withdraw_objection(walk);
	if (output->below_stack && !input->below_stack)
		walk_refute(walk, TOPIC_STACK, (Match){{0, output->below_stack}},
			    "reaches below the stack pointer and its red zone, where a signal "
			    "overwrites it");
	if (output->lowest < input->lowest - FARTHEST_SLOT || output->highest > input->highest)
		walk_give_up(walk,
			     "it reaches stack that the input does not, which may be unmapped");
	for (size_t i = 0; i < G_N_ELEMENTS(input->aligned); i++) {
		/* Where a call pushes nothing, the machine itself keeps the stack aligned. */
		uint64_t certain = !i && !walk->machine->return_address_size;
		if (output->aligned[i] & ~input->aligned[i] & ~certain)
			walk_refute(walk, TOPIC_STACK, entry,
				    "an access to its frame is no longer aligned");
	}
	walk->frame.points_at_a_save = !walk->is_stopped && points_at_a_save(walk);
	if (walk->frame.points_at_a_save)
		walk_give_up(walk, "a pointer leads to one of its saved registers");
}
