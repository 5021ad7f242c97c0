/* Which of its caller's registers a function depends on. */
#pragma once

#include "analysis/prove/callee.h"
#include "analysis/unwind/walk.h"

typedef struct {
	const Image *image;
	const Machine *machine;
	CodeReader *reader;
	const ExceptionTables *tables;
	const FrameWalk *frames;
	uint64_t entry;
	Summary *summary;
	bool is_compiled; /* It has unwind rules, and is taken to use its frame as compilers do. */

	RegisterSet saved, written;
	RegisterSet lost;	      /* Saved by the convention, and not by this function. */
	RegisterSet stored, reloaded; /* To and from its frame. */
	RegisterSet unsaved;	      /* In no slot at some call. */
} Reading;

/* NULL where no path leads. */
static inline const FrameState *state_at(const Reading *reading, uint64_t address)
{
	uint32_t state = frame_walk_state_at(reading->frames, address);
	return state ? frame_walk_state(reading->frames, state) : NULL;
}

static inline bool is_on_frame(const Reading *reading, const FrameState *state,
			       const Memory *memory)
{
	return memory->base == reading->machine->stack_pointer ||
	       (memory->base == reading->machine->frame_pointer &&
		state->bases[BASE_FRAME] != UNKNOWN_OFFSET);
}

/* Follows the caller's values until they are overwritten. */
void summary_follow_reads(Reading *reading);
