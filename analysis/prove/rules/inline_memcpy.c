#include "analysis/prove/rules/inline_memcpy.h"

#include "analysis/prove/execute.h"

enum { LENGTH = 2 };

bool inline_memcpy_follow(Pair *pair)
{
	Walk *walk = pair->walk;
	const Machine *machine = walk->machine;
	State *state = pair->state;
	const Event *call = pair_event(pair, SIDE_INPUT), *copy = pair_event(pair, SIDE_OUTPUT);
	if (!event_is_transfer(call) || !call->destination || copy->kind != EVENT_EFFECT ||
	    copy->instruction->meaning != MEANS_MEMORY_COPY)
		return false;
	const Callee *callee = callees_at(walk->callees, call->destination);
	RegisterSet results = machine->results;
	unsigned result = register_take(&results);
	Value destination =
		value_in_use(state_register(state, machine->first_arguments[0])[SIDE_INPUT]);
	if (g_strcmp0(callee->name, "memcpy") ||
	    !values_agree(destination, state_register(state, result)[SIDE_OUTPUT]))
		return false;
	for (unsigned i = 0; i < G_N_ELEMENTS(machine->first_arguments); i++) {
		Value before = value_in_use(
			state_register(state, machine->first_arguments[i])[SIDE_INPUT]);
		Value after = execute_read(pair, SIDE_OUTPUT, copy->instruction, i);
		bool is_cut = i == LENGTH && !values_agree(before, after) &&
			      values_agree(value_narrowed(before, 4), after);
		if (is_cut && !value_is_short_or_negative(before))
			return walk_give_up(walk, "-inline-memcpy copies only the low 32 bits of a "
						  "length that may have more");
		if (!is_cut && !values_agree(before, after))
			return false;
	}
	/* The direction of the copy is in the state, which the convention has clear at any call. */
	if (!state_agrees_on(state, machine->register_count - 1))
		return false;

	execute_finish_effect(pair, SIDE_OUTPUT);
	state->memory = hash_pair(state->memory, copy->key);
	state_forget_shared(state);
	for (RegisterSet left = state->held & callee->clobbers & ~walk->saved; left;) {
		Value *values = state->registers[register_take(&left)];
		walk_let_escape(walk, SIDE_OUTPUT, values[SIDE_OUTPUT]);
		values[SIDE_INPUT] = value_is_sided(values[SIDE_OUTPUT]) ? values[SIDE_INPUT]
									 : values[SIDE_OUTPUT];
	}
	state_register(state, result)[SIDE_INPUT] = destination;
	return true;
}
