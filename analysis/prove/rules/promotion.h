/*
 * For -indirect-call-promotion. Before the input's indirect call or jump, the output tests for a
 * likely target and goes there directly. The test must be of a whole comparison whose flags still
 * stand, and of the target itself, of the number of its entry in a table, or of the constant vtable
 * that holds it.
 */
#pragma once

#include "analysis/prove/event.h"

typedef struct {
	Point equal, other; /* Where the output goes on. */
	uint64_t callee;    /* In the input, if the test is equal; or 0, and then... */
	GArray *cases;	    /* ...the addresses in the input that its table has for it. */
} Guard;

/* False when the output's branch is no such test. The caller frees `cases`. */
bool promotion_read_guard(Pair *pair, Guard *guard);

/* For a copy of the pair in which the test was equal. */
void promotion_take(Pair *pair, const Guard *guard);
