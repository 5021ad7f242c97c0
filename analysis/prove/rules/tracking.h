/*
 * BOLT drops notrack. That is harmless if the program never runs with indirect branches tracked, as
 * its property note or its loader tells; or if every target has a landing.
 */
#pragma once

#include "analysis/prove/event.h"

/* For a stub's jump through a register. Under BTI, its target needs a landing that a direct one did
 * not. */
void tracking_check_stub(Walk *walk, Side side, uint64_t jump, uint64_t target);

/* For two indirect transfers. `targets` has a Match for each, or is NULL when they are unknown. */
bool tracking_check(Pair *pair, const GArray *targets);
