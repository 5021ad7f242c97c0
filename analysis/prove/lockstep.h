/* Requires the same events of both sides, in the same order. */
#pragma once

#include "analysis/prove/walk.h"

/* Until no meeting point is waiting, or something objects. */
void lockstep_run(Walk *walk);
