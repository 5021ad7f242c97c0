/* A call that throws goes to the same landing pad, with the same actions. */
#pragma once

#include "analysis/prove/event.h"

/* With the state after the call. */
void throws_follow(Pair *pair);
