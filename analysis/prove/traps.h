/*
 * Under -fnon-call-exceptions a signal handler throws from an instruction that has trapped. BOLT
 * keeps the landing pads of calls alone.
 */
#pragma once

#include "analysis/prove/event.h"

/* For the instructions other than calls that have a landing pad. */
void traps_check_walk(Walk *walk);
/* For an instruction of an inlined function, whose call had a landing pad. */
void traps_check_inlined(Walk *walk, const Instruction *instruction, guint inlining);
