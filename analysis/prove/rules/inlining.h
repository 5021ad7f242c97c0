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

/* For a jump out of an inlined function. False unless it goes on in a fragment, with its frame. */
bool inlining_step_into_fragment(Pair *pair, Point target);
/* BOLT takes that jump for a tail call. Notes it, if the output has made a call of it. */
bool inlining_note_called_fragment(Pair *pair);
/* Refutes a walk that has noted any. */
void inlining_check_walk(Walk *walk);
