/* What the instructions that do not change the flow do to one side's values. */
#pragma once

#include "analysis/prove/event.h"

/* Returns whether it is an event, which is then the side's. An effect has no results yet. */
bool execute(Pair *pair, Side side, const Instruction *instruction);
/* Once both sides have had the same effect. */
void execute_finish_effect(Pair *pair, Side side);

Value execute_read(Pair *pair, Side side, const Instruction *instruction, unsigned operand);
/* Names what a branch or a conditional move tests, and makes a branch's writes. */
uint64_t execute_condition(Pair *pair, Side side, const Instruction *instruction);
/* What a sequence of BOLT's overwrites below the stack pointer. */
void execute_scratching(Pair *pair, Side side, const Instruction *instruction);
