#include "analysis/prove/summary.h"

#include "analysis/code/jump_tables.h"
#include "analysis/code/references.h"
#include "analysis/unwind/walk.h"

typedef struct {
	const Image *image;
	const Machine *machine;
	CodeReader *reader;
	const ExceptionTables *tables;
	const FrameWalk *frames;
	uint64_t entry;
	Summary *summary;

	RegisterSet saved, written;
	RegisterSet lost;	      /* Saved by the convention, and not by this function. */
	RegisterSet stored, reloaded; /* To and from its frame. */
	RegisterSet unsaved;	      /* In no slot at some call. */
} Reading;

/* A place, and the registers that may still be the caller's there. */
typedef struct {
	uint64_t address;
	RegisterSet fresh;
} Arrival;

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

/* The C and C++ libraries' promises, for code that is in another file. */
static void add_promises(Callee *callee)
{
	static const char *const ending[] = {"abort",
					     "exit",
					     "_exit",
					     "_Exit",
					     "quick_exit",
					     "pthread_exit",
					     "thrd_exit",
					     "longjmp",
					     "_longjmp",
					     "siglongjmp",
					     "__longjmp_chk",
					     "err",
					     "errx",
					     "verr",
					     "verrx",
					     "__assert_fail",
					     "__stack_chk_fail",
					     "__chk_fail",
					     "_Unwind_Resume",
					     "__cxa_throw",
					     "__cxa_rethrow",
					     "__cxa_bad_cast",
					     "__cxa_bad_typeid",
					     "__cxa_throw_bad_array_new_length",
					     "_ZSt9terminatev",
					     NULL};
	static const char *const repeating[] = {"setjmp",     "_setjmp", "sigsetjmp", "__sigsetjmp",
						"getcontext", "vfork",	 NULL};
	if (!callee->name)
		return;
	callee->returns_twice |= g_strv_contains(repeating, callee->name);
	if (!callee->is_known &&
	    (!g_str_has_prefix(callee->name, "_Z") || g_str_has_prefix(callee->name, "_Zd")))
		callee->throwing = THROWS_SELDOM;
	if (g_str_equal(callee->name, "__cxa_throw") ||
	    g_str_equal(callee->name, "__cxa_rethrow") ||
	    (g_str_has_prefix(callee->name, "_ZSt") && strstr(callee->name, "__throw_")))
		callee->throwing = THROWS_ON_SOME_PATH;
	if (!callee->is_known)
		callee->may_return = !g_strv_contains(ending, callee->name) &&
				     !(g_str_has_prefix(callee->name, "_ZSt") &&
				       strstr(callee->name, "__throw_"));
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

/* NULL where no path leads. */
static const FrameState *state_at(const Reading *reading, uint64_t address)
{
	for (guint i = 0; i < reading->frames->parts->len; i++) {
		const FramePart *part = &g_array_index(reading->frames->parts, FramePart, i);
		if (address - part->address < part->size && part->states[address - part->address])
			return frame_walk_state(reading->frames,
						part->states[address - part->address]);
	}
	return NULL;
}

static void add_tail_call(const Reading *reading, uint64_t target)
{
	g_array_append_vals(reading->summary->calls, &(Call){target, .is_tail_call = true}, 1);
}

static void note_access(const Reading *reading, const FrameState *state,
			const Instruction *instruction, bool stores)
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
	callee->sees_return_address |=
		base != UNKNOWN_OFFSET && !is_pointer && instruction->kind != INSTRUCTION_RETURN &&
		base + memory->displacement < 0 && end > -machine->return_address_size;
	if (base == UNKNOWN_OFFSET || end <= (is_pointer ? -machine->return_address_size - 1 : 0))
		return;
	if (is_pointer || callee->argument_bytes == UNKNOWN_ARGUMENTS)
		callee->argument_bytes = UNKNOWN_ARGUMENTS;
	else
		callee->argument_bytes = MAX(callee->argument_bytes, end);
	callee->writes_arguments |= stores;
}

static bool is_on_frame(const Reading *reading, const FrameState *state, const Memory *memory)
{
	return memory->base == reading->machine->stack_pointer ||
	       (memory->base == reading->machine->frame_pointer &&
		state->bases[BASE_FRAME] != UNKNOWN_OFFSET);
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
	for (unsigned i = 0; i < state->slot_count; i++)
		in_slots |= register_bit(state->slots[i].reg);
	reading->unsaved |= ~in_slots;
	Throw thrown = exception_tables_at(reading->tables, instruction_end(call));
	Call made = {call->target, false,
		     thrown.kind == THROW_TERMINATES ||
			     (thrown.kind == THROW_LANDS && thrown.actions),
		     state->bases[BASE_STACK]};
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
	       previous->writes[0].reg == jump->reads[0].reg &&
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
		    state->bases[BASE_FRAME] != UNKNOWN_OFFSET)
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
		if (goes_through_table(reading, instruction, previous))
			return;
		note_exit(reading, state, false);
		if (state->bases[BASE_STACK] == -machine->return_address_size) {
			reading->unsaved = ~(RegisterSet)0;
			add_tail_call(reading, 0);
		}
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
	FrameEntry entry;
	if (!last || !instruction_falls_through(last) ||
	    (last->kind == INSTRUCTION_CALL &&
	     frame_tables_find(exception_tables_frames(reading->tables), FRAMES_AT_RUN_TIME,
			       last->address, &entry)))
		return;
	reading->summary->callee.may_return = true;
	add_tail_call(reading, 0);
}

static void read_part(Reading *reading, const FramePart *part)
{
	const Instruction *last = NULL;
	for (uint64_t at = 0; at < part->size;) {
		const Instruction *instruction =
			code_reader_at(reading->reader, part->address + at);
		if (!instruction) {
			at++;
			continue;
		}
		reading->written |= instruction->implicit & WRITES_ALL
					    ? ~(RegisterSet)0
					    : instruction_writes(instruction);
		if (part->states[at])
			note_instruction(reading,
					 frame_walk_state(reading->frames, part->states[at]),
					 instruction, last);
		if (instruction->kind != INSTRUCTION_NOTHING)
			last = part->states[at] ? instruction : NULL;
		at += instruction->length;
	}
	note_end(reading, last);
}

static RegisterSet note_reads(Reading *reading, const FrameState *state,
			      const Instruction *instruction, RegisterSet fresh)
{
	Summary *summary = reading->summary;
	RegisterSet read = instruction_reads(instruction) & fresh,
		    written = instruction_writes(instruction);
	if (instruction->implicit & (READS_ALL | READS_UNSAVED))
		summary->callee.reads |=
			fresh & (instruction->implicit & READS_ALL ? fresh : ~reading->saved);
	/* Once one is saved, a compiler may read it on a path that is never taken, or for a part of
	 * it. */
	RegisterSet certain = reading->frames->needs_flow ? 0 : state->intact;
	summary->callee.updates |= read & reading->saved & state->intact & written;
	for (unsigned i = 0; (read & reading->saved) && i < state->slot_count; i++)
		read &= ~(register_bit(state->slots[i].reg) & reading->saved &
			  (written | ~certain));
	if (instruction->store.size && is_on_frame(reading, state, &instruction->store))
		reading->stored |= read;
	else
		summary->callee.uses |= read;

	for (unsigned i = 0; i < instruction->write_count; i++)
		if (instruction->writes[i].keeps &&
		    !(reading->saved & register_bit(instruction->writes[i].reg)))
			written &= ~register_bit(instruction->writes[i].reg);
	bool leaves =
		instruction->kind >= INSTRUCTION_BRANCH && !state_at(reading, instruction->target);
	if (leaves || instruction->kind == INSTRUCTION_CALL) {
		summary->callee.passes |= fresh;
		summary->exposed |= instruction->kind == INSTRUCTION_RETURN ? 0 : fresh;
	}
	if (instruction->kind == INSTRUCTION_CALL)
		written |= reading->machine->results | reading->machine->flags;
	return fresh & ~written;
}

static void add_cases(const Reading *reading, GArray *pending, RegisterSet fresh)
{
	const FramePart *own = &g_array_index(reading->frames->parts, FramePart, 0);
	for (uint64_t at = 0, next = 0; at < own->size; at++) {
		const Instruction *instruction =
			own->states[at] ? code_reader_at(reading->reader, own->address + at) : NULL;
		if (!instruction)
			continue;
		if (at != next)
			g_array_append_vals(pending, &(Arrival){own->address + at, fresh}, 1);
		next = instruction_falls_through(instruction) ? at + instruction->length : 0;
	}
}

/* Follows the caller's values until they are overwritten. */
static void follow_fresh(Reading *reading)
{
	g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(Arrival));
	g_autoptr(GHashTable) seen = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	RegisterSet at_jumps = 0, all = ~register_bit(reading->machine->stack_pointer);
	g_array_append_vals(pending, &(Arrival){reading->entry, all}, 1);
	while (pending->len) {
		Arrival at = g_array_index(pending, Arrival, pending->len - 1);
		g_array_set_size(pending, pending->len - 1);
		RegisterSet *before = g_hash_table_lookup(seen, GSIZE_TO_POINTER(at.address));
		if (!before)
			g_hash_table_insert(seen, GSIZE_TO_POINTER(at.address),
					    before = g_new0(RegisterSet, 1));
		if (!(at.fresh & ~*before))
			continue;
		at.fresh = *before |= at.fresh;

		for (const FrameState *state = NULL; (state = state_at(reading, at.address));) {
			const Instruction *instruction =
				code_reader_at(reading->reader, at.address);
			at.fresh = note_reads(reading, state, instruction, at.fresh);
			at.address = instruction_end(instruction);
			if (instruction->kind == INSTRUCTION_BRANCH)
				g_array_append_val(pending, at);
			if (instruction->kind == INSTRUCTION_JUMP && instruction->read_count &&
			    (at.fresh & ~at_jumps))
				add_cases(reading, pending, at_jumps |= at.fresh);
			else if (instruction->target && instruction->kind != INSTRUCTION_CALL)
				g_array_append_vals(pending,
						    &(Arrival){instruction->target, at.fresh}, 1);
			if (!instruction_falls_through(instruction) ||
			    instruction->kind == INSTRUCTION_BRANCH)
				break;
		}
	}
}

static void conclude(const Reading *reading)
{
	const Machine *machine = reading->machine;
	Summary *summary = reading->summary;
	Callee *callee = &summary->callee;
	RegisterSet general = reading->saved & ~machine->vectors;
	RegisterSet lost = reading->lost & reading->written;
	/* A call that never returns seems to lead into another path, with other registers saved. */
	if (summary->calls->len && !(lost & ~(reading->stored & reading->reloaded)))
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
	/* Only a switch of context, as by setjmp, takes every saved register. It gives each back.
	 */
	if ((callee->uses & general) == general) {
		callee->returns_twice = true;
		callee->reads &= ~reading->saved;
		callee->uses &= ~reading->saved;
	}
}

Summary summary_read(const Image *image, CodeReader *reader, const ExceptionTables *tables,
		     uint64_t entry)
{
	Summary summary = {.calls = g_array_new(FALSE, FALSE, sizeof(Call))};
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
		add_promises(&summary.callee);
		return summary;
	}

	Reading reading = {image,    image->machine,
			   reader,   tables,
			   frames,   entry,
			   &summary, .saved = machine_registers(image->machine, ROLE_SAVED)};
	summary.callee = (Callee){.is_known = true, .is_balanced = true};
	summary.callee.name =
		routine->address == entry ? image_symbol(image, routine->symbol)->name : NULL;
	for (guint i = 0; i < frames->parts->len; i++)
		read_part(&reading, &g_array_index(frames->parts, FramePart, i));
	follow_fresh(&reading);
	conclude(&reading);
	add_promises(&summary.callee);
	FrameEntry rules;
	summary.is_conventional =
		(reading.saved & reading.stored & reading.reloaded &
		 ~register_bit(image->machine->frame_pointer)) &&
		!(summary.callee.clobbers & reading.saved & ~image->machine->vectors) &&
		frame_tables_find(exception_tables_frames(tables), FRAMES_AT_RUN_TIME, entry,
				  &rules);
	return summary;
}

void summary_clear(Summary *summary)
{
	g_clear_pointer(&summary->calls, g_array_unref);
}
