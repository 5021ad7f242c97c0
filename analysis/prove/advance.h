/* Runs one side up to its next event, through jumps, stubs and the returns of inlined calls. */
#pragma once

#include "analysis/prove/event.h"

void advance(Pair *pair, Side side, Point point);
