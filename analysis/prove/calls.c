/* Calls: their callees, the registers that cross them, their landing pads, and inlining. */
#include "analysis/code/references.h"
#include "analysis/prove/walk.h"

enum { DEEPEST_INLINING = 16, MOST_CALLEES = 256, ALIGNMENT = 16 };

static const Callee unknown_callee = {UINT64_MAX, true};

/* Adds what one function does, and lists those that it calls. */
static bool add_routine(const Walk *walk, const Routine *routine, Callee *callee,
			GPtrArray *reached)
{
	const Instruction *instruction = NULL;
	for (uint64_t at = routine->address; at - routine->address < routine->size;
	     at = instruction_end(instruction)) {
		instruction = code_reader_at(walk->readers[SIDE_INPUT], at);
		if (!instruction ||
		    (instruction->kind == INSTRUCTION_CALL && instruction->read_count))
			return false;
		for (unsigned i = 0; i < instruction->write_count; i++)
			if (instruction->writes[i].reg < 64)
				callee->written |= UINT64_C(1) << instruction->writes[i].reg;
		const Memory *access =
			instruction->store.size ? &instruction->store : &instruction->load;
		callee->needs_alignment |= instruction->needs_alignment &&
					   (access->base == walk->machine->stack_pointer ||
					    access->base == walk->machine->frame_pointer);

		if (!instruction->target)
			continue;
		const Routine *next =
			image_routine_at(walk_image(walk, SIDE_INPUT), instruction->target);
		if (!next)
			return false;
		if (!g_ptr_array_find(reached, next, NULL))
			g_ptr_array_add(reached, (gpointer)next);
	}
	return true;
}

/* BOLT keeps a value in any register that a callee leaves alone, whatever the ABI says. */
static Callee callee_at(Walk *walk, uint64_t address)
{
	const Routine *first = image_routine_at(walk_image(walk, SIDE_INPUT), address);
	const Callee *known = first ? g_hash_table_lookup(walk->callees, first) : &unknown_callee;
	if (known)
		return *known;

	Callee callee = {0};
	g_autoptr(GPtrArray) reached = g_ptr_array_new();
	g_ptr_array_add(reached, (gpointer)first);
	for (guint i = 0; i < reached->len && callee.written != UINT64_MAX; i++) {
		const Callee *part = g_hash_table_lookup(walk->callees, reached->pdata[i]);
		if (part)
			callee = (Callee){callee.written | part->written,
					  callee.needs_alignment || part->needs_alignment};
		else if (i == MOST_CALLEES ||
			 !add_routine(walk, reached->pdata[i], &callee, reached))
			callee = unknown_callee;
	}
	g_hash_table_insert(walk->callees, (gpointer)first, g_memdup2(&callee, sizeof callee));
	return callee;
}

/* Names the function or resolver of this file that an entry of its PLT is bound to; else 0. */
static uint64_t bound_function(const Image *image, uint64_t entry)
{
	Held slot = lead_at(image, entry).destination;
	const DynamicRelocation *relocation =
		slot.kind == HELD_LOADED && !image_routine_at(image, entry)
			? image_dynamic_relocation(image, slot.value)
			: NULL;
	if (!relocation || !relocation->symbol)
		return relocation && relocation->is_relative
			       ? hash_pair((uint64_t)relocation->addend, relocation->type)
			       : 0;
	const GElf_Sym *symbol =
		&g_array_index(image->dynamic_symbols, ElfSymbol, relocation->symbol).symbol;
	return symbol->st_shndx == SHN_UNDEF ? 0 : symbol->st_value;
}

/* BOLT takes the PLT entries of one resolver, and on AArch64 of a function's aliases, for one. */
static bool are_aliases(const Walk *walk, const Event *input, const Event *output)
{
	if (!input->destination || !output->destination ||
	    image_routine_at(walk_image(walk, SIDE_OUTPUT), output->destination))
		return false;
	uint64_t function = bound_function(walk_image(walk, SIDE_INPUT), input->destination);
	return function &&
	       function == bound_function(walk_image(walk, SIDE_INPUT), output->destination);
}

bool calls_have_one_callee(Walk *walk, const Event *input, const Event *output)
{
	if (input->kind != output->kind || input->key != output->key)
		return false;
	/* The old copy of a function that moved does the same, or leads to the new one. */
	if (input->destination && input->destination == output->destination)
		return pairing_keeps_old_code(walk->pairing, input->destination) ||
		       walk_same(walk, input->place, output->place);
	return are_aliases(walk, input, output) || walk_same(walk, input->place, output->place);
}

unsigned registers_differing(Walk *walk, const State *state, unsigned roles)
{
	const Value *before = state->registers[SIDE_INPUT], *after = state->registers[SIDE_OUTPUT];
	for (unsigned reg = 0; reg < walk->machine->register_count; reg++)
		if (!value_is_identical(before[reg], after[reg]) &&
		    (roles >> walk->roles[reg] & 1) && !walk_same(walk, before[reg], after[reg]))
			return reg;
	return NO_REGISTER;
}

static Match place_of(const Event *input, const Event *output)
{
	return (Match){{input->address, output->address}};
}

static void check_stack(Walk *walk, const State *state, const Event *input, const Event *output)
{
	const Machine *machine = walk->machine;
	Value before = state->registers[SIDE_INPUT][machine->stack_pointer];
	Value after = state->registers[SIDE_OUTPUT][machine->stack_pointer];
	if (!value_is_in_stack(before) || !value_is_in_stack(after)) {
		if (value_key(before) != value_key(after))
			walk_refute(walk, TOPIC_STACK, place_of(input, output),
				    "the stack pointer differs at a call");
		return;
	}

	/* Profilers walk AArch64's chain of frame records, though the code may never read it. */
	Value frame = state->registers[SIDE_INPUT][machine->frame_pointer];
	if (machine->link_register != NO_REGISTER && !input->next.inlining &&
	    value_is_in_stack(frame) &&
	    !value_is_identical(frame, state->registers[SIDE_OUTPUT][machine->frame_pointer]))
		walk_refute(walk, TOPIC_STACK, place_of(input, output),
			    "the frame pointer differs at a call");

	bool was_aligned =
		(before.offset - input->returns * machine->return_address_size) % ALIGNMENT == 0;
	bool is_aligned =
		(after.offset - output->returns * machine->return_address_size) % ALIGNMENT == 0;
	if (was_aligned && !is_aligned && callee_at(walk, input->destination).needs_alignment)
		walk_refute(walk, TOPIC_STACK, place_of(input, output),
			    "the stack is not aligned at a call");
	if (state->has_escaped && (int64_t)(after.offset - before.offset) > 0)
		walk->shifted_store = place_of(input, output);
}

static void clobber(Walk *walk, State *state, const Event *input)
{
	const Machine *machine = walk->machine;
	uint64_t written =
		walk->follows_frame ? callee_at(walk, input->destination).written : UINT64_MAX;
	state->memory = hash_pair(state->memory, value_key(input->place));
	for (unsigned reg = 0; reg < machine->register_count; reg++) {
		Role role = walk->roles[reg];
		Value old = state->registers[SIDE_INPUT][reg];
		bool is_written =
			reg >= 64 || (written >> reg & 1) || reg == machine->link_register;
		if (role == ROLE_SAVED || role == ROLE_STACK || !is_written)
			continue;
		/* A compiler that knows the callee may keep a table's address there too. */
		bool is_table =
			value_is_exactly(old, BASE_LABEL) || value_is_exactly(old, BASE_PAGE);
		if (is_table && !walk->follows_frame && reg < 64 &&
		    !(callee_at(walk, input->destination).written >> reg & 1))
			continue;
		state->registers[SIDE_INPUT][reg] = state->registers[SIDE_OUTPUT][reg] =
			value_unknown(state->memory + reg * 0x2545f4914f6cdd18U);
	}

	state_forget_escaped(state);
	for (Side side = 0; state->slot_count && side < SIDE_COUNT; side++)
		if (value_is_in_stack(state->registers[side][machine->stack_pointer]))
			state_forget_below(
				state, side,
				(int64_t)state->registers[side][machine->stack_pointer].offset);
}

/* An inlined function has no frame of its own in the output, so the call that it was counts. */
static Throw throw_of_input(const Walk *walk, Point *site)
{
	for (;;) {
		Throw found = exception_tables_at(walk->exceptions[SIDE_INPUT], site->address);
		const Inlining *inlining = walk_inlining(walk, site->inlining);
		if (found.kind != THROW_PASSES || !site->inlining)
			return found;
		*site = (Point){inlining->return_address, .inlining = inlining->parent};
	}
}

/* The unwinder pops the call's arguments. That matters once the stack's slots are followed. */
static void land(Walk *walk, const State *state, Match returns, Point input, Point output)
{
	if (!walk->follows_frame) {
		walk_reach(walk, state, input, output);
		return;
	}
	State landed;
	state_copy(&landed, state);
	for (Side side = 0; side < SIDE_COUNT; side++) {
		g_autoptr(GArray) rows = exception_tables_popping_rows(walk->exceptions[side],
								       returns.addresses[side]);
		uint64_t popped = 0;
		for (guint i = 0; i < rows->len && g_array_index(rows, FrameRow, i).address <
							   returns.addresses[side];
		     i++)
			popped = g_array_index(rows, FrameRow, i).arguments_size;
		landed.registers[side][walk->machine->stack_pointer].offset += popped;
		walk->work_left -= rows->len;
	}
	walk_reach(walk, &landed, input, output);
}

static void follow_throw(Walk *walk, const State *state, const Event *input, const Event *output)
{
	Point site = input->next;
	Throw before = throw_of_input(walk, &site);
	Throw after = exception_tables_at(walk->exceptions[SIDE_OUTPUT], output->next.address);
	const char *problem = NULL;
	if (before.kind == THROW_UNREADABLE)
		walk_give_up(walk, "its exception table cannot be read");
	else if (after.kind == THROW_UNREADABLE)
		problem = "the exception table of this call cannot be read";
	else if (before.kind == THROW_LANDS && after.kind != THROW_LANDS)
		problem = "the call has lost its landing pad";
	else if (before.kind != THROW_LANDS && after.kind == THROW_LANDS)
		problem = "the call has a landing pad that it did not have";
	else if (before.kind == THROW_PASSES && after.kind == THROW_TERMINATES)
		problem = "an exception from this call now ends the program";
	else if (before.kind == THROW_LANDS && before.actions != after.actions)
		problem = "the call catches other exceptions";
	else if (before.kind == THROW_LANDS)
		land(walk, state, (Match){{site.address, output->next.address}},
		     (Point){before.landing_pad, site.inlining, .has_jumped = true},
		     (Point){after.landing_pad, .has_jumped = true});
	if (problem)
		walk_refute(walk, TOPIC_EXCEPTIONS, place_of(input, output), "%s", problem);
}

void calls_complete(Walk *walk, State *state, const Event *input, const Event *output)
{
	check_stack(walk, state, input, output);
	clobber(walk, state, input);
	follow_throw(walk, state, input, output);
}

static guint inlining_for(Walk *walk, Point site)
{
	guint depth = walk_inlining(walk, site.inlining)->depth + 1;
	for (guint i = walk->inlinings->len; --i > 0;)
		if (walk_inlining(walk, i)->return_address == site.address &&
		    walk_inlining(walk, i)->parent == site.inlining)
			return i;
	g_array_append_vals(walk->inlinings, &(Inlining){site.address, site.inlining, depth}, 1);
	return walk->inlinings->len - 1;
}

bool calls_step_in(Walk *walk, const Event *call, Point *inside)
{
	if (!call->destination || call->returns > DEEPEST_INLINING)
		return false;
	*inside = (Point){call->destination,
			  call->kind == EVENT_CALL ? inlining_for(walk, call->next) : 0,
			  .is_entry = true};
	return true;
}
