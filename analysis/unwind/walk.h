/* Follows every path of a function, and derives the frame at each instruction from the code. */
#pragma once

#include "analysis/code/flow.h"
#include "analysis/code/pairing.h"
#include "analysis/code/reader.h"
#include "analysis/unwind/exceptions.h"
#include "analysis/unwind/state.h"

typedef struct {
	const Image *image;
	CodeReader *reader;
	const ExceptionTables *tables; /* For the landing pads. */
	const Flow *flow;	       /* Of the proof. May be NULL. */
	Side side;		       /* Of `flow`. */
	uint64_t entry;
	/* With no `flow`: an indirect jump may lead to any code that nothing else leads to. */
	bool guesses_targets;

	/*
	 * The rules that there are at an address, or NULL. They never enter a state; they tell what
	 * the runtime pops before a landing pad, and which calls seem not to return. May be NULL.
	 */
	const FrameRow *(*row_at)(void *context, uint64_t address);
	void *context;
} FrameRequest;

/* A routine that the paths reach: the function itself, or a fragment. */
typedef struct {
	uint64_t address, size;
	uint32_t *states; /* For each byte; 0 unless an instruction that is reached starts there. */
} FramePart;

typedef struct {
	GArray *parts;	  /* The function's own comes first. */
	GArray *states;	  /* FrameState before the instruction. Many instructions share one. */
	bool needs_flow;  /* It has a jump through a table, or paths that meet with two frames. */
	bool has_guessed; /* Some code was reached only as the guessed target of a jump. */
} FrameWalk;

/* NULL when no routine holds the entry, or the function is past the bounds on work. */
FrameWalk *frame_walk(const FrameRequest *request);
void frame_walk_free(FrameWalk *walk);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FrameWalk, frame_walk_free)

static inline const FrameState *frame_walk_state(const FrameWalk *walk, uint32_t index)
{
	return &g_array_index(walk->states, FrameState, index);
}

/* Of an address in `FramePart.states`, or NULL. */
uint32_t *frame_walk_place(const FrameWalk *walk, uint64_t address);

/* 0 unless an instruction that is reached starts there. */
static inline uint32_t frame_walk_state_at(const FrameWalk *walk, uint64_t address)
{
	const uint32_t *place = frame_walk_place(walk, address);
	return place ? *place : 0;
}
