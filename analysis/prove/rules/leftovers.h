/*
 * Some passes leave another value in a register that nothing reads. Such a value is marked where it
 * is made: the flags of a guard or of a move of the stack pointer, a stub's scratch register, half
 * an address, the steps of a jump that a guard has skipped. Any use of it is compared like any
 * other. Only where the function is left may it differ, under the conditions here.
 */
#pragma once

#include "analysis/prove/event.h"

static inline Value leftover_of(Value value)
{
	return (Value){value.base | VALUE_LEFTOVER, value.offset};
}

static inline void leftovers_mark(State *state, Side side, RegisterSet registers)
{
	while (registers)
		state_register(state, register_take(&registers))[side].base |= VALUE_LEFTOVER;
}

static inline bool leftovers_have(const State *state, unsigned reg)
{
	return values_differ_by_leftover(state->registers[reg][SIDE_INPUT],
					 state->registers[reg][SIDE_OUTPUT]);
}

static inline bool leftovers_are_flags_of(const Walk *walk, const Instruction *instruction)
{
	return instruction->writes[0].reg == walk->machine->stack_pointer;
}

/* Both are for a register in which the sides differ. */
bool leftovers_may_pass(const State *state, unsigned reg, const Callee *callee);
bool leftovers_may_return(const Walk *walk, const State *state, unsigned reg);
