#include "analysis/prove/execute.h"

#include "analysis/prove/addresses.h"
#include "analysis/prove/operands.h"
#include "analysis/prove/rules/frames.h"
#include "analysis/prove/rules/leftovers.h"
#include "analysis/prove/rules/renaming.h"

static Step step_of(Pair *pair, Side side, const Instruction *instruction)
{
	return (Step){pair, pair->walk, side, instruction};
}

Value execute_read(Pair *pair, Side side, const Instruction *instruction, unsigned operand)
{
	Step step = step_of(pair, side, instruction);
	return operand_read(&step, instruction->reads[operand]);
}

/* Of a flag that moving the stack pointer has set: no stack lies at address 0. */
static bool is_clear(const Step *step, unsigned flag)
{
	const Machine *machine = step->walk->machine;
	return (machine->zero_flag & register_bit(flag)) &&
	       value_is_in_stack(value_in(step, machine->stack_pointer));
}

/* A flag is named by its register, so that one can ask which instruction set it. */
static void write_results(const Step *step, const Mix *mix, unsigned first)
{
	const Instruction *instruction = step->instruction;
	RegisterSet flags = step->walk->machine->flags;
	for (unsigned i = first; i < instruction->write_count; i++) {
		Operand to = instruction->writes[i];
		bool is_flag = flags & register_bit(to.reg);
		Value result = is_flag ? value_unknown(name_of_part(mix->name, to.reg), WHOLE)
				       : mix_result(mix, i, to.size);
		if (is_flag && leftovers_are_flags_of(step->walk, instruction))
			result = leftover_of(is_clear(step, to.reg) ? value_constant(0) : result);
		operand_write(step, to, result);
	}
}

static void read_all(const Step *step, Value *values)
{
	values[0] = values[1] = value_constant(0);
	for (unsigned i = 0; i < step->instruction->read_count; i++)
		values[i] = operand_read(step, step->instruction->reads[i]);
}

/* For results that are no address: flags, and what a branch tests. */
static Mix mix_for_flags(const Step *step, const Value *values, unsigned first)
{
	const Instruction *instruction = step->instruction;
	Mix mix = {.name = instruction->operation};
	if (instruction->meaning == MEANS_CONJUNCTION)
		mix.name = hash_pair(mix.name, hash_pair(value_key(values[0]), 0) +
						       hash_pair(value_key(values[1]), 0));
	for (unsigned i = first; i < instruction->read_count; i++) {
		if (instruction->meaning != MEANS_CONJUNCTION)
			mix.name = hash_pair(mix.name, value_key(values[i]));
		if (value_form(values[i]) == FORM_LABEL)
			walk_let_escape(step->walk, step->side, values[i]);
	}

	Run *run = &step->pair->runs[step->side];
	if (instruction->meaning == MEANS_DIFFERENCE || instruction->meaning == MEANS_CONJUNCTION) {
		run->arithmetic.name = mix.name;
		run->arithmetic.operands[0] = values[0];
		run->arithmetic.operands[1] = values[1];
		run->arithmetic.is_whole_comparison = instruction->meaning == MEANS_DIFFERENCE &&
						      instruction->reads[0].size == WHOLE;
	}
	return mix;
}

uint64_t execute_condition(Pair *pair, Side side, const Instruction *instruction)
{
	Step step = step_of(pair, side, instruction);
	Value values[MOST_OPERANDS];
	values[0] = values[1] = value_constant(0);
	unsigned first = instruction->meaning == MEANS_SELECTION ? 2 : 0;
	for (unsigned i = first; i < instruction->read_count; i++)
		values[i] = operand_read(&step, instruction->reads[i]);
	Mix mix = mix_for_flags(&step, values, first);
	if (!first)
		write_results(&step, &mix, 0);
	return mix.name;
}

static bool is_vector(const Step *step, Operand operand)
{
	return step->walk->machine->vectors & register_bit(operand.reg);
}

/* Only some bytes of a vector go to memory, and a load clears the others. */
static Value vector_bytes(Value value, unsigned size)
{
	return value_unknown(hash_pair(value_key(value), size), WHOLE);
}

static void run_loads(const Step *step)
{
	const Instruction *instruction = step->instruction;
	unsigned size = instruction->load.size;
	Value address = operand_address(step, &instruction->load);
	for (unsigned i = 0; i < instruction->write_count; i++) {
		Value value = operand_load(
			step, i ? operand_sum(step, address, (int64_t)i * size) : address, size);
		operand_write(step, instruction->writes[i],
			      is_vector(step, instruction->writes[i]) ? vector_bytes(value, size)
								      : value);
	}
}

static bool run_stores(const Step *step, Event *event)
{
	const Instruction *instruction = step->instruction;
	unsigned size = instruction->store.size;
	bool is_shared = false;
	event->kind = EVENT_STORE;
	event->key = size | instruction->read_count << 8;
	event->place = operand_address(step, &instruction->store);
	g_assert(instruction->read_count <= G_N_ELEMENTS(event->stored));
	for (unsigned i = 0; i < instruction->read_count; i++) {
		Operand from = instruction->reads[i];
		Value whole = is_vector(step, from)
				      ? vector_bytes(operand_read_whole(step, from), size)
				      : operand_read_whole(step, from);
		Value place = i ? operand_sum(step, event->place, (int64_t)i * size) : event->place;
		event->stored[i] = operand_narrowed(step, whole, from.size);
		is_shared |= frames_store(step->pair, step->side, instruction, place, whole);
		renaming_note_store(step->pair, step->side, from.reg, place);
	}
	return is_shared;
}

/* The distance is half an address, and differs where the function has moved. So do the flags. */
static bool adds_up_to_got(const Step *step, const Value *values)
{
	const Instruction *instruction = step->instruction;
	if (instruction->meaning != MEANS_SUM || instruction->kind != INSTRUCTION_COMPUTE ||
	    instruction->store.size || instruction->writes[0].keeps ||
	    instruction->writes[0].size != WHOLE)
		return false;
	for (unsigned distance = 0; distance < 2; distance++) {
		Value result;
		if (!address_of_data(step->pair, step->side, values[!distance], values[distance],
				     &result))
			continue;
		RegisterSet flags = instruction_writes(instruction) & step->walk->machine->flags;
		write_results(step, &(Mix){.name = hash_pair(instruction->address, step->side)}, 1);
		leftovers_mark(step->pair->state, step->side,
			       flags | register_bit(instruction->reads[distance].reg));
		operand_write(step, instruction->writes[0], result);
		return true;
	}
	return false;
}

/* False when it has no better form than any computation's. */
static bool interpret(const Step *step, const Value *values, Value *result)
{
	const Instruction *instruction = step->instruction;
	Operand to = instruction->writes[0];
	if (instruction->meaning == MEANS_LOW_COPY) {
		*result = values[0];
		return value_form(values[0]) == FORM_PLAIN;
	}
	if (instruction->store.size || to.keeps)
		return false;
	if (instruction->meaning == MEANS_SIGN_EXTENSION && value_is_constant(values[0])) {
		uint64_t sign = UINT64_C(1) << (8 * instruction->reads[0].size - 1);
		*result = value_narrowed(value_constant((values[0].offset ^ sign) - sign), to.size);
		return true;
	}
	if (to.size != WHOLE)
		return false;

	switch (instruction->meaning) {
	case MEANS_SIGN_EXTENSION:
		if (value_form(values[0]) == FORM_SHORT_ENTRY) {
			*result = value_of_form(FORM_DISTANCE, value_name(values[0]),
						values[0].offset);
			return true;
		}
		*result = value_unknown(hash_pair(value_key(values[0]), instruction->reads[0].size),
					WHOLE);
		result->base |= VALUE_EXTENDED | VALUE_COMPUTED;
		return !value_is_sided(values[0]);
	case MEANS_SUM:
	case MEANS_DIFFERENCE:
		if (!value_is_constant(values[1]))
			return instruction->meaning == MEANS_SUM &&
			       operand_sum_in_table(values[0], values[1], 1, result);
		*result = operand_sum(step, values[0],
				      (int64_t)(instruction->meaning == MEANS_SUM
							? values[1].offset
							: -values[1].offset));
		return true;
	case MEANS_CONJUNCTION:
		return to.reg == step->walk->machine->stack_pointer &&
		       frames_realign(step->walk, values[0], values[1], result);
	default:
		return false;
	}
}

static bool subtracts_label(const Instruction *instruction, const Value *values)
{
	Form form = value_form(values[1]);
	return instruction->meaning == MEANS_DIFFERENCE &&
	       (form == FORM_LABEL || form == FORM_FROM_LABEL);
}

static bool compute(const Step *step, Event *event, const Value *values)
{
	const Instruction *instruction = step->instruction;
	if (adds_up_to_got(step, values))
		return false;
	Value result;
	Mix flags = mix_for_flags(step, values, 0);
	if (instruction->kind == INSTRUCTION_COMPARE) {
		write_results(step, &flags, 0);
		return false;
	}
	if (instruction->meaning && interpret(step, values, &result)) {
		operand_write(step, instruction->writes[0], result);
		write_results(step, &flags, 1);
		return false;
	}

	step->walk->measures_distances |= subtracts_label(instruction, values);
	Mix mix = {0};
	for (unsigned i = 0; i < instruction->read_count; i++)
		if (value_form(values[i]) != FORM_PLAIN && !instruction->toggles_signing)
			mix_add(step, &mix, values[i]);
	mix.name = flags.name;
	if (instruction->meaning == MEANS_SELECTION) {
		mix.name = hash_pair(mix.name,
				     instruction->is_inverted << 8 | instruction->writes[0].size);
		step->pair->runs[step->side].selections++;
	}
	if (instruction->may_trap)
		loads_add(&step->pair->runs[step->side].loads, mix.name);

	bool is_shared = false;
	if (instruction->store.size) {
		event->kind = EVENT_STORE;
		event->key = mix.name;
		event->place = operand_address(step, &instruction->store);
		is_shared = frames_store(step->pair, step->side, instruction, event->place,
					 mix_result(&mix, MOST_OPERANDS, instruction->store.size));
	}
	write_results(step, &mix, 0);
	return is_shared;
}

static bool run_computation(const Step *step, Event *event)
{
	Value values[MOST_OPERANDS];
	read_all(step, values);
	return compute(step, event, values);
}

static void start_effect(const Step *step, Event *event)
{
	const Instruction *instruction = step->instruction;
	Mix mix = {.name = hash_pair(instruction->operation, step->pair->state->memory)};
	for (unsigned i = 0; i < instruction->read_count; i++)
		mix_add(step, &mix,
			instruction->reads[i].reg == OPERAND_LOADED
				? operand_address(step, &instruction->load)
				: operand_read(step, instruction->reads[i]));
	if (instruction->store.size)
		mix_add(step, &mix, event->place = operand_address(step, &instruction->store));
	else if (instruction->load.size && !instruction->read_count)
		mix_add(step, &mix, operand_address(step, &instruction->load));
	event->kind = EVENT_EFFECT;
	event->key = mix.name;
}

void execute_finish_effect(Pair *pair, Side side)
{
	const Event *event = pair_event(pair, side);
	Step step = step_of(pair, side, event->instruction);
	write_results(&step, &(Mix){.name = event->key}, 0);
}

static void run_insert(const Step *step, Event *event)
{
	const Instruction *instruction = step->instruction;
	Value old = operand_read(step, instruction->reads[0]);
	uint64_t number = (old.offset & ~(UINT64_C(0xffff) << instruction->shift)) |
			  (uint64_t)instruction->immediate << instruction->shift;
	if (value_is_constant(old))
		operand_write(step, instruction->writes[0],
			      value_narrowed(value_constant(number), instruction->writes[0].size));
	else
		run_computation(step, event);
}

static void run_address(const Step *step, Event *event)
{
	const Instruction *instruction = step->instruction;
	Value values[MOST_OPERANDS], address;
	read_all(step, values);
	if (subtracts_label(instruction, values)) {
		compute(step, event, values);
		return;
	}
	if (!instruction->meaning || !interpret(step, values, &address))
		address = operand_address(step, &instruction->load);
	operand_write(step, instruction->writes[0],
		      operand_narrowed(step, address, instruction->writes[0].size));
	if (instruction->write_count > 1) {
		Mix flags = mix_for_flags(step, values, 0);
		write_results(step, &flags, 1);
	}
}

void execute_scratching(Pair *pair, Side side, const Instruction *instruction)
{
	if (instruction->store.size)
		frames_scratch(pair, side, instruction);
}

static bool run_data(const Step *step, Event *event)
{
	const Instruction *instruction = step->instruction;
	Operand result = instruction->writes[0];
	switch (instruction->kind) {
	case INSTRUCTION_NOTHING:
		execute_scratching(step->pair, step->side, instruction);
		return false;
	case INSTRUCTION_COPY:
		operand_write(step, result,
			      operand_narrowed(step, operand_read(step, instruction->reads[0]),
					       result.size));
		return false;
	case INSTRUCTION_ADDRESS:
		run_address(step, event);
		return false;
	case INSTRUCTION_PAGE:
		operand_write(step, result, address_of_page(step->pair, step->side, instruction));
		return false;
	case INSTRUCTION_INSERT:
		run_insert(step, event);
		return false;
	case INSTRUCTION_LOAD:
		run_loads(step);
		return false;
	case INSTRUCTION_STORE:
		return run_stores(step, event);
	case INSTRUCTION_COMPUTE:
	case INSTRUCTION_COMPARE:
		return run_computation(step, event);
	default:
		g_assert(instruction->kind == INSTRUCTION_EFFECT);
		start_effect(step, event);
		return true;
	}
}

bool execute(Pair *pair, Side side, const Instruction *instruction)
{
	Step step = step_of(pair, side, instruction);
	Event *event = pair_event(pair, side);
	if (pair->walk->method.forwards_locals)
		frames_check_pointer(pair, side, instruction);
	if (instruction->update.reg == NO_REGISTER)
		return run_data(&step, event);
	Value updated = operand_sum(&step, value_in(&step, instruction->update.from),
				    instruction->update.step);
	bool is_event = run_data(&step, event);
	if (instruction->kind != INSTRUCTION_LOAD ||
	    instruction->writes[0].reg != instruction->update.reg)
		operand_write(&step, (Operand){instruction->update.reg, WHOLE, false}, updated);
	return is_event;
}
