/*
 * BOLT drops or moves what follows a call that does not return, and a branch that cannot be taken.
 * A path of the input ends only on the evidence here.
 */
#pragma once

#include "analysis/prove/event.h"

/* At the end of a routine: where the code runs on, or 0 if it does not. */
uint64_t unreachable_past_end(Pair *pair, Side side, Point end);

/* For the input's call in compiled code. Only a jump follows, to the very end of a cold part. */
bool unreachable_is_last_call(Pair *pair);
/*
 * For the input's call. Its callee has no return; it is such a last call, and the output has kept
 * the jump; or the unwind rules after it are another frame's.
 */
bool unreachable_after_call(Pair *pair, const Callee *callee);
/* Such rules may only be misplaced, unless another path has led there. */
void unreachable_check_walk(Walk *walk);

/* Where the input goes on if one arm of its branch leads nowhere, or both lead to one place. */
bool unreachable_skip_branch(const Walk *walk, const Event *branch, Point *point);
