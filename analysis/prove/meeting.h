/* What is left of the states of all the paths that meet at one place. */
#pragma once

#include "analysis/prove/state.h"

typedef struct {
	uint64_t name; /* Cells whose value depends on the path are named after it. */
	RegisterSet held, varies[SIDE_COUNT];
	unsigned slot_counts[SIDE_COUNT];
	size_t capacity;
	void *cells; /* Two Values for each held register, then each side's Slots. */
} Meeting;

typedef struct {
	void *(*allocate)(void *context, size_t size); /* NULL past the limit of memory. */
	/* A label, a table or an address in the stack has become an unknown. */
	void (*forget)(void *context, Side side, Value value);
	void *context;
	bool has_private_frame;
	unsigned stack_pointer;
} MeetingHooks;

typedef enum { MEETING_SAME, MEETING_CHANGED, MEETING_FULL } MeetingResult;

/* For the first path. The meeting has its name, and is all zero otherwise. */
MeetingResult meeting_start(Meeting *meeting, const State *first, const MeetingHooks *hooks);
MeetingResult meeting_join(Meeting *meeting, const State *incoming, const MeetingHooks *hooks);

void meeting_read(const Meeting *meeting, State *state);
