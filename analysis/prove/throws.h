/* A call that throws goes to the same landing pad, with the same actions. */
#pragma once

#include "analysis/prove/event.h"

/* With the state after the call. */
void throws_follow(Pair *pair);

/* For the instructions other than calls that have a landing pad. */
void throws_check_traps(Walk *walk);
