/* The registers that cross a call, a tail call, a return or a system call. */
#pragma once

#include "analysis/prove/event.h"

bool calls_have_one_callee(Pair *pair);

/* For two events of one kind: the first register that differs and must not, or NO_REGISTER. */
unsigned calls_differing_register(Pair *pair);
/* Whether the input's callee is not seen to use a saved register, though it may. */
bool calls_may_only_save(const Walk *walk, const Event *call, unsigned reg);

/* Applies a call that both sides make. Returns whether the walk goes on after it. */
bool calls_complete(Pair *pair);
/* The same for a jump that may leave the function, and for a return. */
void calls_leave(Pair *pair);
void calls_complete_effect(Pair *pair);
