#include "analysis/prove/summary.h"

#include "analysis/code/jump_tables.h"
#include "analysis/code/references.h"
#include "analysis/prove/promises.h"
#include "analysis/prove/summary_reads.h"

Callee callee_by_convention(const Machine *machine)
{
	RegisterSet kept =
		machine_registers(machine, ROLE_SAVED) | register_bit(machine->stack_pointer);
	/* Only the low half of a saved vector is kept. */
	return (Callee){machine->arguments,	  .clobbers = ~kept | machine->vectors,
			.passes = kept,		  .argument_bytes = UNKNOWN_ARGUMENTS,
			.throwing = THROWS_MAYBE, .needs_alignment = true,
			.may_return = true,	  .is_balanced = true};
}

static const char *imported_name(const Image *image, uint64_t entry)
{
	Held slot = lead_at(image, entry).destination;
	const DynamicRelocation *relocation =
		slot.kind == HELD_LOADED ? image_dynamic_relocation(image, slot.value) : NULL;
	return relocation && relocation->symbol
		       ? g_array_index(image->dynamic_symbols, ElfSymbol, relocation->symbol).name
		       : NULL;
}

static void add_tail_call(const Reading *reading, uint64_t target)
{
	g_array_append_vals(reading->summary->calls, &(Call){target, .is_tail_call = true}, 1);
}

/* It may go on anywhere, so the convention is all that is known. */
static void note_unknown_exit(Reading *reading)
{
	reading->summary->callee.may_return = true;
	reading->unsaved = ~(RegisterSet)0;
	add_tail_call(reading, 0);
}

/* A save that is loaded into any other register, or computed with, is an argument. */
static void note_loaded_saves(const Reading *reading, const FrameState *state,
			      const Instruction *instruction, int64_t start, int64_t end)
{
	bool is_load = instruction->kind == INSTRUCTION_LOAD;
	if (is_load && reading->is_compiled && reading->machine->return_address_size &&
	    instruction->update.reg != NO_REGISTER)
		return; /* A compiler pads with any register, and pops that into any other. */
	for (const FrameSlot *slot = state->slots; slot < state->slots + state->slot_count;
	     slot++) {
		if (slot->offset >= end || slot->offset + WHOLE <= start)
			continue;
		int64_t distance = slot->offset - start;
		if (!is_load || distance < 0 || distance % instruction->load.size ||
		    instruction->writes[distance / instruction->load.size].reg != slot->reg)
			reading->summary->callee.uses |= reading->saved & register_bit(slot->reg);
	}
}

static void note_access(Reading *reading, const FrameState *state, const Instruction *instruction,
			bool stores)
{
	const Machine *machine = reading->machine;
	const Memory *memory = stores ? &instruction->store : &instruction->load;
	Callee *callee = &reading->summary->callee;
	bool is_framed = memory->base == machine->frame_pointer &&
			 state->bases[BASE_FRAME] != UNKNOWN_OFFSET;
	if (memory->base != machine->stack_pointer && !is_framed)
		return;
	uint8_t result = instruction->writes[0].reg;
	if (!memory->size && (result == machine->stack_pointer || result == machine->frame_pointer))
		return;

	int32_t base = state->bases[is_framed ? BASE_FRAME : BASE_STACK];
	/* An effect, such as `bt`, may reach past its operand. */
	bool is_pointer =
		!memory->size || memory->index != NO_REGISTER ||
		(instruction->kind == INSTRUCTION_EFFECT && !instruction->stores_the_same);
	unsigned parts = instruction->kind == INSTRUCTION_LOAD	  ? instruction->write_count
			 : instruction->kind == INSTRUCTION_STORE ? instruction->read_count
								  : 1;
	int64_t end = base + memory->displacement + (int64_t)parts * memory->size;
	callee->needs_alignment |=
		is_pointer || instruction->alignment || !machine->return_address_size;
	callee->writes_arguments |= stores && base != UNKNOWN_OFFSET && end > 0;
	if (base == UNKNOWN_OFFSET || is_pointer) {
		if (!reading->is_compiled || base == UNKNOWN_OFFSET ||
		    end >= -machine->return_address_size)
			callee->argument_bytes = UNKNOWN_ARGUMENTS;
		return;
	}

	int64_t start = base + memory->displacement;
	if (instruction->kind != INSTRUCTION_RETURN && start < 0 &&
	    end > -machine->return_address_size) {
		callee->sees_return_address = true;
		if (stores && machine->return_address_size && !instruction->stores_the_same)
			note_unknown_exit(reading);
	}
	if (!stores)
		note_loaded_saves(reading, state, instruction, start, end);
	if (end > 0 && callee->argument_bytes != UNKNOWN_ARGUMENTS)
		callee->argument_bytes = MAX(callee->argument_bytes, end);
}

static void note_exit(Reading *reading, const FrameState *state, bool is_certain)
{
	int32_t depth = state->bases[BASE_STACK];
	Callee *callee = &reading->summary->callee;
	callee->may_return = true;
	if (depth == -reading->machine->return_address_size && !state->is_lost)
		reading->lost |= reading->saved & ~(RegisterSet)state->intact;
	else if (is_certain && depth != UNKNOWN_OFFSET)
		callee->is_balanced = false;
}

static void note_call(Reading *reading, const FrameState *state, const Instruction *call)
{
	RegisterSet in_slots = 0;
	int32_t first_save = 0;
	for (unsigned i = 0; i < state->slot_count; i++) {
		RegisterSet held = register_bit(state->slots[i].reg);
		if (held & reading->saved)
			first_save = MIN(first_save, state->slots[i].offset);
		in_slots |= held;
	}
	/* What it calls inside itself may return for it. */
	if (call->target != reading->entry && frame_walk_place(reading->frames, call->target))
		note_unknown_exit(reading);
	reading->unsaved |= ~in_slots;
	Throw thrown = exception_tables_at(reading->tables, instruction_end(call));
	Call made = {call->target,
		     false,
		     thrown.kind == THROW_TERMINATES ||
			     (thrown.kind == THROW_LANDS && thrown.actions),
		     .saves = in_slots & reading->saved,
		     .first_save = first_save,
		     .stack = state->bases[BASE_STACK]};
	g_array_append_val(reading->summary->calls, made);
}

/* Other than to set up a frame or to leave it. */
static bool takes_stack_address(const Reading *reading, const FrameState *state,
				const Instruction *instruction)
{
	const Machine *machine = reading->machine;
	RegisterSet framing = register_bit(machine->stack_pointer) |
			      register_bit(machine->frame_pointer),
		    read = 0;
	for (unsigned i = 0; i < instruction->read_count; i++)
		read |= register_bit(instruction->reads[i].reg);
	if (state->bases[BASE_FRAME] == UNKNOWN_OFFSET)
		read &= ~register_bit(machine->frame_pointer);
	return (read & framing) && instruction->kind != INSTRUCTION_ADDRESS &&
	       !instruction->toggles_signing &&
	       !(instruction->write_count && (framing & register_bit(instruction->writes[0].reg)));
}

/* By the two ways in which compilers spell one. */
static bool goes_through_table(const Reading *reading, const Instruction *jump,
			       const Instruction *previous)
{
	uint64_t first = 0;
	if (jump->load.size)
		return jump->load.index != NO_REGISTER && jump->load.base == NO_REGISTER &&
		       image_pointer_at(reading->image, (uint64_t)jump->load.displacement,
					&first) &&
		       state_at(reading, first) && first != reading->entry;
	return previous && previous->kind == INSTRUCTION_COMPUTE &&
	       previous->meaning == MEANS_SUM && !previous->load.size &&
	       previous->writes[0].reg == jump->reads[0].reg && reading->frames->has_guessed &&
	       state_at(reading, code_reader_past_padding(reading->reader, instruction_end(jump)));
}

static void note_instruction(Reading *reading, const FrameState *state,
			     const Instruction *instruction, const Instruction *previous)
{
	const Machine *machine = reading->machine;
	Callee *callee = &reading->summary->callee;
	note_access(reading, state, instruction, false);
	note_access(reading, state, instruction, true);
	if (instruction->kind == INSTRUCTION_LOAD &&
	    is_on_frame(reading, state, &instruction->load))
		reading->reloaded |= instruction_writes(instruction);
	if (takes_stack_address(reading, state, instruction)) {
		callee->needs_alignment = true;
		if (state->bases[BASE_STACK] == -machine->return_address_size ||
		    state->bases[BASE_FRAME] != UNKNOWN_OFFSET || !reading->is_compiled)
			callee->argument_bytes = UNKNOWN_ARGUMENTS;
	}

	if (instruction->kind == INSTRUCTION_CALL) {
		note_call(reading, state, instruction);
	} else if (instruction->kind == INSTRUCTION_RETURN) {
		note_exit(reading, state, true);
		callee->has_return = true;
		callee->is_balanced &= !instruction->immediate;
	} else if (instruction_is_indirect(instruction)) {
		callee->may_return = true;
		bool stays = goes_through_table(reading, instruction, previous);
		if (!stays)
			note_exit(reading, state, false);
		if (!reading->is_compiled || !stays)
			note_unknown_exit(reading);
	} else if (instruction->target && !state_at(reading, instruction->target) &&
		   !jump_leads_nowhere(reading->image, instruction->address, instruction->target)) {
		note_exit(reading, state, false);
		reading->unsaved = ~(RegisterSet)0;
		add_tail_call(reading, instruction->target);
	}
}

/* Code with unwind rules comes from a compiler, whose functions never run off their ends. */
static void note_end(Reading *reading, const Instruction *last)
{
	GArray *calls = reading->summary->calls;
	if (!last || !instruction_falls_through(last))
		return;
	if (last->kind == INSTRUCTION_CALL && reading->is_compiled)
		g_array_index(calls, Call, calls->len - 1).is_last = true;
	else
		note_unknown_exit(reading);
}

static void read_part(Reading *reading, const FramePart *part)
{
	const Instruction *last = NULL;
	/* A path may also lead into the middle of an instruction. */
	for (uint64_t at = 0, next = 0; at < part->size; at++) {
		const Instruction *instruction =
			at >= next || part->states[at]
				? code_reader_at(reading->reader, part->address + at)
				: NULL;
		if (!instruction)
			continue;
		reading->written |= instruction->implicit & WRITES_ALL
					    ? ~(RegisterSet)0
					    : instruction_writes(instruction);
		if (part->states[at])
			note_instruction(reading,
					 frame_walk_state(reading->frames, part->states[at]),
					 instruction, last);
		if (instruction->kind != INSTRUCTION_NOTHING)
			last = part->states[at] ? instruction : NULL;
		next = at + instruction->length;
	}
	note_end(reading, last);
}

static void conclude(const Reading *reading)
{
	const Machine *machine = reading->machine;
	Summary *summary = reading->summary;
	Callee *callee = &summary->callee;
	RegisterSet general = reading->saved & ~machine->vectors;
	RegisterSet lost = reading->lost & reading->written;
	/* A call that never returns seems to lead into another path, with other registers saved. */
	if (reading->is_compiled && summary->calls->len &&
	    !(lost & ~(reading->stored & reading->reloaded)))
		lost = 0;
	callee->clobbers = (reading->written & ~reading->saved) | lost | machine->vectors |
			   register_bit(machine->link_register);
	callee->clobbers &= ~register_bit(machine->stack_pointer);
	summary->restored = reading->saved & reading->reloaded & ~reading->unsaved;
	/* What goes to the frame is an argument, unless it is saved there. */
	RegisterSet saves = reading->saved &
			    (callee->may_return ? (reading->reloaded | reading->written) & ~lost
						: reading->saved);
	callee->reads |= callee->uses | (reading->stored & ~saves);
	callee->is_leaf = !summary->calls->len;
	/* Only a switch of context, as by setjmp, takes every saved register. */
	callee->returns_twice = (callee->uses & general) == general;
}

Summary summary_read(const Image *image, CodeReader *reader, const ExceptionTables *tables,
		     uint64_t entry)
{
	Summary summary = {.calls = g_array_new(FALSE, FALSE, sizeof(Call))};
	RegisterSet saved = machine_registers(image->machine, ROLE_SAVED);
	const Routine *routine = image_routine_at(image, entry);
	const Region *region = image_region_at(image, entry);
	bool is_linkers = region && strstr(region->section->name, "plt");
	g_autoptr(FrameWalk) frames =
		is_linkers ? NULL
			   : frame_walk(&(FrameRequest){image, reader, tables, .entry = entry,
							.guesses_targets = true});
	if (!frames) {
		summary.callee = callee_by_convention(image->machine);
		summary.callee.name = is_linkers ? imported_name(image, entry) : NULL;
		promises_add(&summary.callee, saved);
		return summary;
	}

	FrameEntry rules;
	Reading reading = {image,
			   image->machine,
			   reader,
			   tables,
			   frames,
			   entry,
			   &summary,
			   frame_tables_find(exception_tables_frames(tables), FRAMES_AT_RUN_TIME,
					     entry, &rules),
			   .saved = saved};
	summary.callee = (Callee){.is_known = true, .is_balanced = true};
	summary.callee.name =
		routine->address == entry ? image_symbol(image, routine->symbol)->name : NULL;
	for (guint i = 0; i < frames->parts->len; i++)
		read_part(&reading, &g_array_index(frames->parts, FramePart, i));
	summary_follow_reads(&reading);
	conclude(&reading);
	promises_add(&summary.callee, saved);
	summary.is_conventional =
		(reading.saved & reading.stored & reading.reloaded &
		 ~register_bit(image->machine->frame_pointer)) &&
		!(summary.callee.clobbers & reading.saved & ~image->machine->vectors) &&
		reading.is_compiled;
	return summary;
}

void summary_clear(Summary *summary)
{
	g_clear_pointer(&summary->calls, g_array_unref);
}
