#include "analysis/prove/summary_reads.h"

enum { LARGEST_CALLEE = 512, DEEPEST_CALLEE = 2 };

/* A place, and the registers that may still be the caller's there. */
typedef struct {
	uint64_t address;
	RegisterSet fresh;
	RegisterSet early; /* The saved ones among them, on a path with no call. */
} Arrival;

/* Under -fipa-ra, a value stays in a register that a callee is seen not to write. */
static RegisterSet left_alone_by(const Reading *reading, uint64_t callee, RegisterSet registers,
				 unsigned depth)
{
	const Routine *routine = image_routine_at(reading->image, callee);
	if (!routine || routine->size > LARGEST_CALLEE || !depth)
		return 0;
	for (uint64_t at = routine->address; registers && at - routine->address < routine->size;) {
		const Instruction *instruction = code_reader_at(reading->reader, at);
		if (!instruction || instruction->implicit || instruction_is_indirect(instruction))
			return 0;
		registers &= ~instruction_writes(instruction);
		if (instruction->target && instruction->target - routine->address >= routine->size)
			registers =
				left_alone_by(reading, instruction->target, registers, depth - 1);
		at = instruction_end(instruction);
	}
	return registers;
}

static RegisterSet note_reads(Reading *reading, const FrameState *state,
			      const Instruction *instruction, RegisterSet fresh)
{
	Summary *summary = reading->summary;
	RegisterSet results = reading->machine->results | reading->machine->flags;
	fresh |= reading->saved & state->intact;
	RegisterSet read = instruction_reads(instruction) & fresh,
		    written = instruction_writes(instruction);
	if (instruction->implicit & (READS_ALL | READS_UNSAVED))
		summary->callee.reads |=
			fresh & (instruction->implicit & READS_ALL ? fresh : ~reading->saved);
	/* Once one is saved, a compiler may read it on a path that is never taken, or for a part of
	 * it. */
	RegisterSet certain = reading->frames->needs_flow ? 0 : state->intact;
	summary->callee.updates |= read & reading->saved & state->intact & written;
	RegisterSet in_part = 0;
	for (unsigned i = 0; i < instruction->write_count; i++)
		in_part |=
			instruction->writes[i].keeps ? register_bit(instruction->writes[i].reg) : 0;
	for (unsigned i = 0; (read & reading->saved) && i < state->slot_count; i++)
		read &= ~(register_bit(state->slots[i].reg) & reading->saved &
			  (in_part | ~certain));
	if (instruction->store.size && is_on_frame(reading, state, &instruction->store))
		reading->stored |= read;
	else
		summary->callee.uses |= read;

	written &= ~in_part | reading->saved;
	bool leaves =
		instruction->kind >= INSTRUCTION_BRANCH && !state_at(reading, instruction->target);
	if (leaves || instruction->kind == INSTRUCTION_CALL) {
		summary->callee.passes |= fresh;
		summary->exposed |= instruction->kind == INSTRUCTION_RETURN ? 0 : fresh;
	}
	if (instruction->kind == INSTRUCTION_CALL)
		written |= ~left_alone_by(reading, instruction->target, fresh & results,
					  DEEPEST_CALLEE) &
			   results;
	return fresh & ~written;
}

static RegisterSet note_early_use(const Reading *reading, const FrameState *state,
				  const Instruction *instruction, RegisterSet early)
{
	RegisterSet read =
		instruction_reads(instruction) & (early | (reading->saved & state->intact));
	if (read && instruction->store.size && is_on_frame(reading, state, &instruction->store)) {
		/* Only the first store of one is a save. */
		RegisterSet in_slots = 0;
		for (unsigned i = 0; i < state->slot_count; i++)
			in_slots |= register_bit(state->slots[i].reg);
		read &= in_slots;
	}
	reading->summary->callee.uses_early |= read != 0;
	return instruction->kind == INSTRUCTION_CALL ? 0 : early & ~instruction_writes(instruction);
}

/* Returns whether that adds anything. */
static bool merge(Arrival *known, Arrival arrival)
{
	bool is_new = (arrival.fresh & ~known->fresh) || (arrival.early & ~known->early);
	known->fresh |= arrival.fresh;
	known->early |= arrival.early;
	return is_new;
}

static void arrive(GArray *pending, Arrival arrival, uint64_t address)
{
	arrival.address = address;
	g_array_append_val(pending, arrival);
}

static void add_cases(const Reading *reading, GArray *pending, Arrival at_jumps)
{
	const FramePart *own = &g_array_index(reading->frames->parts, FramePart, 0);
	for (uint64_t at = 0, next = 0; at < own->size; at++) {
		const Instruction *instruction =
			own->states[at] ? code_reader_at(reading->reader, own->address + at) : NULL;
		if (!instruction)
			continue;
		if (at != next)
			arrive(pending, at_jumps, own->address + at);
		next = instruction_falls_through(instruction) ? at + instruction->length : 0;
	}
}

void summary_follow_reads(Reading *reading)
{
	g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(Arrival));
	g_autoptr(GHashTable) seen = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	RegisterSet all = ~register_bit(reading->machine->stack_pointer);
	Arrival at_jumps = {0};
	arrive(pending, (Arrival){0, all, reading->saved}, reading->entry);
	while (pending->len) {
		Arrival at = g_array_index(pending, Arrival, pending->len - 1);
		g_array_set_size(pending, pending->len - 1);
		Arrival *before = g_hash_table_lookup(seen, GSIZE_TO_POINTER(at.address));
		if (!before)
			g_hash_table_insert(
				seen, GSIZE_TO_POINTER(at.address),
				before = g_memdup2(&(Arrival){.address = at.address}, sizeof at));
		if (!merge(before, at))
			continue;
		at = *before;

		for (const FrameState *state = NULL; (state = state_at(reading, at.address));) {
			const Instruction *instruction =
				code_reader_at(reading->reader, at.address);
			at.fresh = note_reads(reading, state, instruction, at.fresh);
			at.early = note_early_use(reading, state, instruction, at.early);
			at.address = instruction_end(instruction);
			if (instruction->kind == INSTRUCTION_BRANCH)
				g_array_append_val(pending, at);
			if (instruction->kind == INSTRUCTION_JUMP && instruction->read_count &&
			    merge(&at_jumps, at))
				add_cases(reading, pending, at_jumps);
			else if (instruction->target && instruction->kind != INSTRUCTION_CALL)
				arrive(pending, at, instruction->target);
			if (!instruction_falls_through(instruction) ||
			    instruction->kind == INSTRUCTION_BRANCH)
				break;
		}
	}
}
