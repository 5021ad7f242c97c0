/* Indirect call promotion: the output tests for a likely target, and goes there directly. */
#include "analysis/prove/walk.h"

enum { INSTRUCTIONS_SCANNED = 32 };

static bool uses(const Instruction *instruction, unsigned reg)
{
	if (instruction->load.base == reg || instruction->load.index == reg ||
	    instruction->store.base == reg || instruction->store.index == reg)
		return true;
	/* A push may only align the stack, and a computation may only write a part. */
	bool is_plain_read =
		instruction->kind == INSTRUCTION_COPY || instruction->kind == INSTRUCTION_COMPARE ||
		(instruction->kind == INSTRUCTION_STORE && instruction->update.reg == NO_REGISTER);
	for (unsigned i = 0; is_plain_read && i < instruction->read_count; i++)
		if (instruction->reads[i].reg == reg)
			return true;
	return false;
}

static bool is_used_at(const Walk *walk, uint64_t address, unsigned reg)
{
	for (unsigned i = 0; i < INSTRUCTIONS_SCANNED; i++) {
		const Instruction *instruction = code_reader_at(walk->readers[SIDE_INPUT], address);
		if (!instruction || uses(instruction, reg))
			return instruction != NULL;
		for (unsigned w = 0; w < instruction->write_count; w++)
			if (instruction->writes[w].reg == reg)
				return false;
		if (instruction->kind >= INSTRUCTION_CALL || instruction_is_indirect(instruction))
			return false;
		address = instruction->kind == INSTRUCTION_JUMP ? instruction->target
								: instruction_end(instruction);
	}
	return false;
}

static void note_promotion(Walk *walk, uint64_t target)
{
	if (walk->is_first_visit)
		g_array_append_val(walk->proof.promotions,
				   ((Match){{target, walk->last_jump[SIDE_OUTPUT]}}));
}

/* Only the input has fetched the target. What that left in registers is dead, unless it is used. */
static void reach_case(Walk *walk, const State *state, const Event *input, uint64_t target,
		       Point output)
{
	State taken;
	state_copy(&taken, state);
	for (unsigned reg = 0; reg < walk->machine->register_count; reg++) {
		Value fetched = taken.registers[SIDE_INPUT][reg];
		if (value_is_sided(fetched) &&
		    value_key(fetched) != value_key(taken.registers[SIDE_OUTPUT][reg]) &&
		    !is_used_at(walk, target, reg))
			taken.registers[SIDE_INPUT][reg] = taken.registers[SIDE_OUTPUT][reg];
	}
	note_promotion(walk, target);
	if (target)
		walk_reach(walk, &taken, (Point){target, input->next.inlining, .has_jumped = true},
			   output);
}

static bool follow_case(Walk *walk, const State *state, const Event *input, Point equal)
{
	Value tested = walk->compared[0], expected = walk->compared[1];
	bool by_target = value_key(tested) == value_key(input->place) && value_is_sided(tested);
	if (!by_target &&
	    (expected.base || value_key(tested) != value_key(walk->table_index[SIDE_INPUT])))
		return false;

	TablePair table = tables_pair(walk, input->address, input->place.offset,
				      by_target ? tested.offset : 0);
	bool has_case = false;
	for (unsigned i = 0; i < table.count; i++) {
		if (by_target ? tables_target(walk, &table, SIDE_OUTPUT, i) != expected.offset
			      : i != expected.offset)
			continue;
		reach_case(walk, state, input, tables_target(walk, &table, SIDE_INPUT, i), equal);
		has_case = true;
	}
	return has_case;
}

static bool follow_callee(Walk *walk, const State *state, Event input, Point equal)
{
	Value expected = walk->compared[1];
	if (value_key(walk->compared[0]) != value_key(input.place) ||
	    (expected.base && !value_is_exactly(expected, BASE_LABEL)))
		return false;

	/* No pointer has any other value, so the direct path is then never taken. */
	const Entry *entry = pairing_entry(walk->pairing, SIDE_OUTPUT, expected.offset);
	if (!entry && !pairing_keeps_old_code(walk->pairing, expected.offset))
		return false;
	input.destination = entry ? entry->addresses[SIDE_INPUT] : expected.offset;
	input.place = address_value(walk, SIDE_INPUT, input.destination, NULL);
	input.key = 0;
	note_promotion(walk, input.destination);

	State taken;
	state_copy(&taken, state);
	lockstep_compare(walk, &taken, input,
			 execute_until_event(walk, &taken, SIDE_OUTPUT, equal));
	return true;
}

bool promotion_follow(Walk *walk, State *state, const Event *input, const Event *output)
{
	const Instruction *branch = output->instruction;
	if (output->kind != EVENT_BRANCH || !branch->tests_equality || input->destination ||
	    (input->kind != EVENT_CALL && input->kind != EVENT_JUMP))
		return false;

	Point taken = {branch->target, .has_jumped = true};
	Point equal = branch->is_inverted ? output->next : taken;
	Point other = branch->is_inverted ? taken : output->next;
	bool is_table = value_is_sided(input->place) && input->kind == EVENT_JUMP;
	Value index = walk->table_index[SIDE_INPUT];
	walk->last_jump[SIDE_OUTPUT] = branch->address;
	if (!(is_table && follow_case(walk, state, input, equal)) &&
	    !follow_callee(walk, state, *input, equal))
		return false;

	walk->table_index[SIDE_INPUT] = index;
	walk->last_jump[SIDE_OUTPUT] = branch->address;
	lockstep_compare(walk, state, *input, execute_until_event(walk, state, SIDE_OUTPUT, other));
	return true;
}
