/*
 * The part of a function's control-flow graph that its instructions do not show. The proof finds
 * it, for both sides; the unwind check and the simulated run follow it.
 */
#pragma once

#include "analysis/code/pairing.h"

/* One instruction of each side. */
typedef struct {
	uint64_t addresses[SIDE_COUNT];
} Match;

/* Jumps through one table share its targets, so that there is no edge from each to each. */
typedef struct {
	Match place;
	guint group; /* Counts from 0. */
} Edge;

typedef struct {
	GArray *jumps;	    /* Edge: an indirect jump, and the group of its targets. */
	GArray *targets;    /* Edge: a target in a group. */
	GArray *no_returns; /* Match: calls. */
	guint group_count;
} Flow;

Flow flow_new(void);
void flow_clear(Flow *flow);
