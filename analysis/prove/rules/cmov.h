/*
 * For -cmov-conversion. Where the input branches over a move, the output's conditional move is
 * taken for a branch on the same flags. It loads, and clears an upper half, on both of its paths.
 */
#pragma once

#include "analysis/prove/event.h"

/* Whether an instruction of the output is one, and none that the input has too. */
bool cmov_stands_for_branch(const Pair *pair, const Instruction *instruction);

/* Whether the input has not come to it, or to its branch, yet. */
bool cmov_must_wait(const Pair *pair);

/* For the output's event, on the path where its condition holds or does not. */
void cmov_take_path(Pair *pair, bool holds);
