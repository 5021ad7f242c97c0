/* What both sides hold at one point of the walk, and what is left of that where paths meet. */
#pragma once

#include "analysis/code/pairing.h"
#include "analysis/prove/value.h"

enum { MOST_SLOTS = 192, REGISTER_CELLS = SIDE_COUNT * REGISTER_LIMIT };

/* What was last stored at a place in the stack. `value` is the whole register, however little was.
 */
typedef struct {
	Value value;
	int32_t offset;
	uint8_t size, side;
	bool is_save; /* Of what the caller had in a register that it keeps. */
} Slot;

typedef struct {
	Value registers[SIDE_COUNT][REGISTER_LIMIT];
	uint64_t memory;  /* Names the contents of memory, which the two sides share. */
	bool has_escaped; /* The frame can be reached through other pointers. */
	unsigned slot_count;
	Slot slots[MOST_SLOTS]; /* Only the first `slot_count` are copied. */
} State;

void state_copy(State *to, const State *from);

/* Returns false when there is no room. */
bool state_store(State *state, Slot slot);
/* Forgets the slots of one side below a place. */
void state_forget_below(State *state, Side side, int64_t offset);
/* For a store through an unknown pointer, or a call. */
void state_forget_escaped(State *state);

/* The state that is kept for a meeting point. Cells whose value varies are named after it. */
typedef struct Meeting Meeting;

size_t meeting_size(const State *first);

/*
 * `memory` has meeting_size() bytes. With `machine`, it keeps little more than which registers are
 * the same on both sides, so that it seldom changes later.
 */
Meeting *meeting_init(void *memory, uint64_t name, const State *first, const Machine *machine);

/* Returns whether the state changed. */
bool meeting_join(Meeting *meeting, const State *incoming);

const State *meeting_state(const Meeting *meeting);
