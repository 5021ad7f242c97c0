/*
 * A run of the input that the profile could have come from, which gives its counts an order in
 * time. It depends on the input and the profile alone, so each output is judged on the same one.
 */
#pragma once

#include "analysis/footprint/branches.h"

enum { DEEPEST_CALL = 1024 };

typedef enum {
	MOVE_GOES_ON,
	MOVE_ENTERS,  /* From outside the profiled code. */
	MOVE_RESUMES, /* At a fork with counts left. Only its choice is made; nothing is fetched. */
} MoveStart;

typedef struct {
	const Block *block;
	const Block *target; /* NULL: it goes on behind the latest call, which may be its own. */
	bool is_taken;
	MoveStart start;
	unsigned depth; /* Calls that have not returned, with its own. At most DEEPEST_CALL. */
} Move;

typedef struct Trace Trace;

/* The share of the profile's run that can be toured in little time; 1 for a short run. */
double trace_affordable_share(const Branches *branches);

/*
 * Takes each way for that share of its count. With a share of 0, takes each once. There can be one
 * at a time, since the quotas are kept in the branches.
 */
Trace *trace_new(Branches *branches, double share);
void trace_free(Trace *trace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trace, trace_free)

/* False at the end. */
bool trace_next(Trace *trace, Move *move);

/* Of the profile's run, so far. Never 0. */
double trace_share_done(const Trace *trace);
