#include "analysis/unwind/state.h"

enum { LARGEST_OFFSET = 1 << 30 };

static uint64_t bit_of(uint8_t reg)
{
	return reg < FRAME_REGISTERS ? UINT64_C(1) << reg : 0;
}

FrameState frame_state_at_entry(const Machine *machine)
{
	FrameState state = {{-machine->return_address_size, UNKNOWN_OFFSET},
			    .intact = bit_of(machine->link_register)};
	for (unsigned reg = 0; reg < PUSHED_RETURN_ADDRESS; reg++)
		if (machine->role(reg) == ROLE_SAVED)
			state.intact |= bit_of((uint8_t)reg);
	if (machine->return_address_size)
		state.slots[state.slot_count++] =
			(FrameSlot){state.bases[BASE_STACK], PUSHED_RETURN_ADDRESS, 0};
	return state;
}

typedef struct {
	const Machine *machine;
	const Instruction *instruction;
	const FrameState *before;
	FrameState *after;
} Step;

static int32_t offset_from(const Step *step, uint8_t reg, int64_t distance)
{
	int32_t base = reg == step->machine->stack_pointer   ? step->before->bases[BASE_STACK]
		       : reg == step->machine->frame_pointer ? step->before->bases[BASE_FRAME]
							     : UNKNOWN_OFFSET;
	if (base == UNKNOWN_OFFSET || distance < -LARGEST_OFFSET || distance > LARGEST_OFFSET)
		return UNKNOWN_OFFSET;
	return ABS(base + distance) > LARGEST_OFFSET ? UNKNOWN_OFFSET : (int32_t)(base + distance);
}

static int32_t offset_of(const Step *step, const Memory *memory, unsigned part)
{
	if (memory->index != NO_REGISTER || memory->flavor || memory->is_relative)
		return UNKNOWN_OFFSET;
	return offset_from(step, memory->base,
			   (int64_t)((uint64_t)memory->displacement + part * memory->size));
}

static void write_register(const Step *step, uint8_t reg, int32_t offset)
{
	step->after->intact &= ~bit_of(reg);
	if (reg == step->machine->stack_pointer)
		step->after->bases[BASE_STACK] = offset;
	else if (reg == step->machine->frame_pointer)
		step->after->bases[BASE_FRAME] = offset;
}

static bool overlaps(const FrameSlot *slot, int64_t start, int64_t end)
{
	return slot->offset < end && slot->offset + WHOLE > start;
}

static bool has_slots_in(const FrameState *state, int64_t start, int64_t end)
{
	for (unsigned i = 0; i < state->slot_count; i++)
		if (overlaps(&state->slots[i], start, end))
			return true;
	return false;
}

static void forget_slots(FrameState *state, int64_t start, int64_t end)
{
	uint8_t kept = 0;
	for (unsigned i = 0; i < state->slot_count; i++)
		if (!overlaps(&state->slots[i], start, end))
			state->slots[kept++] = state->slots[i];
	state->slot_count = kept;
}

/* A store through any other pointer is taken to leave the saved registers alone. */
static void store(const Step *step)
{
	const Instruction *instruction = step->instruction;
	bool copies = instruction->kind == INSTRUCTION_STORE;
	FrameState *after = step->after;
	for (unsigned i = 0; i < (copies ? instruction->read_count : 1); i++) {
		int32_t offset = offset_of(step, &instruction->store, i);
		if (offset == UNKNOWN_OFFSET)
			return;
		forget_slots(after, offset, offset + instruction->store.size);
		if (!copies || instruction->store.size < WHOLE || after->slot_count == MOST_SLOTS)
			continue;

		uint8_t reg = instruction->reads[i].reg;
		int32_t pointer = offset_from(step, reg, 0);
		if (step->before->intact & bit_of(reg))
			after->slots[after->slot_count++] = (FrameSlot){offset, reg, 0};
		else if (reg == step->machine->frame_pointer && pointer != UNKNOWN_OFFSET)
			after->slots[after->slot_count++] =
				(FrameSlot){offset, NO_REGISTER, pointer};
	}
}

static void load(const Step *step, unsigned part)
{
	const Memory *memory = &step->instruction->load;
	uint8_t reg = step->instruction->writes[part].reg;
	int32_t offset = offset_of(step, memory, part);
	write_register(step, reg, UNKNOWN_OFFSET);
	if (memory->size < WHOLE)
		return;

	if (reg == step->machine->frame_pointer && memory->base == step->machine->stack_pointer &&
	    step->before->bases[BASE_STACK] == UNKNOWN_OFFSET)
		step->after->is_lost = true;
	for (unsigned i = 0; i < step->before->slot_count; i++) {
		const FrameSlot *slot = &step->before->slots[i];
		if (slot->offset == offset && slot->reg == NO_REGISTER)
			write_register(step, reg, slot->pointer);
		else if (slot->offset == offset && slot->reg == reg)
			step->after->intact |= bit_of(reg);
	}
}

static void write_registers(const Step *step)
{
	const Instruction *instruction = step->instruction;
	for (unsigned i = 0; i < instruction->write_count; i++) {
		Operand written = instruction->writes[i];
		bool is_exact = i == 0 && written.size == WHOLE;
		if (instruction->kind == INSTRUCTION_LOAD)
			load(step, i);
		else if (is_exact && instruction->kind == INSTRUCTION_ADDRESS)
			write_register(step, written.reg, offset_of(step, &instruction->load, 0));
		else if (is_exact && instruction->kind == INSTRUCTION_COPY)
			write_register(step, written.reg,
				       offset_from(step, instruction->reads[0].reg, 0));
		else
			write_register(step, written.reg, UNKNOWN_OFFSET);
	}
}

/* Most instructions do not, and then no state is copied. */
static bool may_change(const Step *step)
{
	const Instruction *instruction = step->instruction;
	const FrameState *state = step->before;
	const Machine *machine = step->machine;
	if (instruction->update.reg != NO_REGISTER || instruction->toggles_signing)
		return true;
	if (instruction->kind == INSTRUCTION_CALL)
		return (state->intact & bit_of(machine->link_register)) ||
		       instruction->links_otherwise ||
		       has_slots_in(state, INT32_MIN, state->bases[BASE_STACK]);
	if (instruction->store.size && offset_of(step, &instruction->store, 0) != UNKNOWN_OFFSET)
		return true;

	bool loads_from_stack = instruction->kind == INSTRUCTION_LOAD &&
				offset_of(step, &instruction->load, 0) != UNKNOWN_OFFSET;
	for (unsigned i = 0; i < instruction->write_count; i++) {
		uint8_t reg = instruction->writes[i].reg;
		if (loads_from_stack || (state->intact & bit_of(reg)) ||
		    reg == machine->stack_pointer || reg == machine->frame_pointer)
			return true;
	}
	return false;
}

static bool is_same_slot(const FrameSlot *a, const FrameSlot *b)
{
	return a->offset == b->offset && a->reg == b->reg && a->pointer == b->pointer;
}

static bool is_same(const FrameState *a, const FrameState *b)
{
	if (a->bases[BASE_STACK] != b->bases[BASE_STACK] ||
	    a->bases[BASE_FRAME] != b->bases[BASE_FRAME] || a->intact != b->intact ||
	    a->signing != b->signing || a->is_lost != b->is_lost || a->slot_count != b->slot_count)
		return false;
	for (unsigned i = 0; i < a->slot_count; i++)
		if (!is_same_slot(&a->slots[i], &b->slots[i]))
			return false;
	return true;
}

bool frame_state_step(const FrameState *before, const Instruction *instruction,
		      const Machine *machine, FrameState *after)
{
	Step step = {machine, instruction, before, NULL};
	if (!may_change(&step))
		return false;
	*after = *before;
	step.after = after;

	if (instruction->kind == INSTRUCTION_CALL) {
		after->intact &= ~bit_of(machine->link_register);
		after->is_lost |= instruction->links_otherwise;
		forget_slots(after, INT32_MIN, before->bases[BASE_STACK]);
		if (instruction->links_otherwise)
			after->bases[BASE_STACK] = UNKNOWN_OFFSET;
	} else if (instruction->toggles_signing) {
		if (before->signing != SIGNING_UNKNOWN)
			after->signing = before->signing == SIGNING_ON ? SIGNING_OFF : SIGNING_ON;
	} else {
		if (instruction->store.size && !instruction->stores_the_same)
			store(&step);
		write_registers(&step);
		if (instruction->update.reg != NO_REGISTER)
			write_register(&step, instruction->update.reg,
				       offset_from(&step, instruction->update.from,
						   instruction->update.step));
	}
	return !is_same(before, after);
}

static bool has_slot(const FrameState *state, const FrameSlot *slot)
{
	for (unsigned i = 0; i < state->slot_count; i++)
		if (is_same_slot(&state->slots[i], slot))
			return true;
	return false;
}

bool frame_state_has_slot(const FrameState *state, int32_t offset, uint8_t reg)
{
	return has_slot(state, &(FrameSlot){offset, reg, 0});
}

bool frame_state_fits(const FrameState *state, uint8_t reg, Rule rule)
{
	if (rule.kind == RULE_SAVED)
		return frame_state_has_slot(state, rule.number, reg);
	bool is_unchanged =
		rule.kind == RULE_UNCHANGED || (rule.kind == RULE_REGISTER && rule.reg == reg);
	return is_unchanged && (state->intact >> reg & 1);
}

bool frame_state_meet(FrameState *state, const FrameState *other)
{
	FrameState old = *state;
	for (FrameBase base = 0; base < BASE_COUNT; base++)
		if (old.bases[base] != other->bases[base])
			state->bases[base] = UNKNOWN_OFFSET;
	state->intact &= other->intact;
	state->is_lost |= other->is_lost;
	if (old.signing != other->signing)
		state->signing = SIGNING_UNKNOWN;

	state->slot_count = 0;
	for (unsigned i = 0; i < old.slot_count; i++)
		if (has_slot(other, &old.slots[i]))
			state->slots[state->slot_count++] = old.slots[i];
	return !is_same(&old, state);
}

Rule frame_state_cfa_rule(const FrameState *state, const Machine *machine, FrameBase preferred)
{
	FrameBase other = preferred == BASE_STACK ? BASE_FRAME : BASE_STACK;
	FrameBase base = state->bases[preferred] != UNKNOWN_OFFSET ? preferred : other;
	if (state->bases[base] == UNKNOWN_OFFSET)
		return (Rule){0, RULE_UNDEFINED, 0};
	return (Rule){-state->bases[base], RULE_REGISTER,
		      base == BASE_STACK ? machine->stack_pointer : machine->frame_pointer};
}

Rule frame_state_register_rule(const FrameState *state, uint8_t reg)
{
	if (state->intact & bit_of(reg))
		return (Rule){0, RULE_UNCHANGED, 0};
	for (unsigned i = 0; i < state->slot_count; i++)
		if (state->slots[i].reg == reg)
			return (Rule){state->slots[i].offset, RULE_SAVED, 0};
	return (Rule){0, RULE_UNDEFINED, 0};
}
