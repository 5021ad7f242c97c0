/*
 * For -inline-memcpy. The input calls the library's memcpy, and the output copies the same bytes
 * with one instruction and has the destination as its result. What the call may change is dead
 * after it.
 * BOLT cuts the length to 32 bits, so it must fit there, or be negative: no such copy ends.
 */
#pragma once

#include "analysis/prove/event.h"

/* If so, both sides have done it. The input's event is then a call that has returned, or a return.
 */
bool inline_memcpy_follow(Pair *pair);
