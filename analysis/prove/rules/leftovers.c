#include "analysis/prove/rules/leftovers.h"

static bool is_leftover(const State *state, unsigned reg, Side side)
{
	return leftovers_have(state, reg) && (state->registers[reg][side].base & VALUE_LEFTOVER);
}

/* The input passes no leftover on purpose. The output's may have replaced a true argument. */
bool leftovers_may_pass(const State *state, unsigned reg, const Callee *callee)
{
	RegisterSet needed = is_leftover(state, reg, SIDE_INPUT) ? callee->uses : callee->reads;
	return !(needed & register_bit(reg));
}

/* A caller that knows the function may rely on any register that it does not change. */
bool leftovers_may_return(const Walk *walk, const State *state, unsigned reg)
{
	RegisterSet bit = register_bit(reg);
	if (!leftovers_have(state, reg) || (walk->saved & bit) ||
	    reg == walk->machine->link_register)
		return false;
	if (is_leftover(state, reg, SIDE_INPUT) || (walk->scratch & bit))
		return true;
	return !(walk->machine->results & bit) &&
	       (callees_at(walk->callees, walk_routine(walk, SIDE_INPUT)->address)->clobbers & bit);
}
