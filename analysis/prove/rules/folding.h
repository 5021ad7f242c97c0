/*
 * Without relocations, -icf leaves a folded function where it is, and sends the calls of rewritten
 * code to its twin. A symbol says which that is. The rule takes its word, and check_folds() proves
 * that the twin's code does what the folded function did. Twins may in turn call two
 * functions that share a twin; it then proves the one against the other.
 */
#pragma once

#include "analysis/prove/event.h"

/* Whether the output's destination is the twin of the input's. */
bool folding_gives_twin(const Walk *walk, uint64_t input, uint64_t output);

/*
 * -icf may also fold a compiler's fragment into a whole function. The output's jump to that is then
 * followed, if it has no frame: the unwind rules there know of none.
 */
bool folding_enters_fragment(Pair *pair);
