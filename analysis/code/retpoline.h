/* The thunks of -insert-retpolines. Each calls ahead, overwrites that return address, and returns.
 */
#pragma once

#include "analysis/code/pairing.h"

/*
 * Turns the output's direct call or jump to such a thunk into the indirect one that it makes.
 * `store` is then what the thunk overwrites below the stack pointer of a jump.
 */
void retpoline_read_through(const Pairing *pairing, Instruction *transfer);
