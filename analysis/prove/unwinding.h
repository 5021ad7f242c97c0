/* For unwind rules that are expressions: at each call, both sides' must find the same caller. */
#pragma once

#include "analysis/prove/event.h"

/* With the state before the call. */
bool unwinding_check_call(Pair *pair);
