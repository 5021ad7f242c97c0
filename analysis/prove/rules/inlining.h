/*
 * For -inline-all and its kin, and for -plt. Where the output does not make the input's call, the
 * input's side makes it in full: it leaves a return address, and comes back only if that is still
 * there. So inlining needs no list from BOLT, and code that reads its own frame shows the
 * difference.
 */
#pragma once

#include "analysis/prove/event.h"

/* For the input's event, a call or a jump. False when its destination is unknown. */
bool inlining_step_in(Pair *pair, Point *inside);
/* At a return or a tail call in an inlined function. Gives where its caller goes on. */
Point inlining_step_out(Pair *pair, Point inside);
