/* What both sides hold at one point of the walk. */
#pragma once

#include "analysis/code/pairing.h"
#include "analysis/prove/value.h"

enum { MOST_SLOTS = 512 };

/* What one side last stored at a place in the stack. */
typedef struct {
	Value value; /* The whole register, however little of it was stored. */
	int32_t offset;
	uint8_t size;
	bool is_private; /* The other side may have something else there. */
	bool is_spill;	 /* Private only so that it is remembered: both sides have stored it. */
	bool varies;	 /* For the meeting point that keeps it. */
	bool is_pushed;	 /* As an argument is, and not as a save. */
} Slot;

typedef struct {
	/* Any other register is the same on both sides, is named by `epoch`, and has not been read.
	 */
	RegisterSet held;
	uint64_t epoch;
	uint64_t memory; /* Names the contents of memory outside the private slots. */
	Value registers[REGISTER_LIMIT][SIDE_COUNT];
	unsigned slot_counts[SIDE_COUNT];
	Slot slots[SIDE_COUNT][MOST_SLOTS]; /* By offset. None overlap. */
} State;

void state_copy(State *to, const State *from);

/* Both sides' values of a register. */
static inline Value *state_register(State *state, unsigned reg)
{
	Value *values = state->registers[reg];
	if (!(state->held & register_bit(reg))) {
		Value value = value_unknown(name_of_part(state->epoch, reg), WHOLE);
		values[SIDE_INPUT] = value;
		values[SIDE_OUTPUT] = value;
		state->held |= register_bit(reg);
	}
	return values;
}

static inline bool state_agrees_on(const State *state, unsigned reg)
{
	return !(state->held & register_bit(reg)) ||
	       values_agree(state->registers[reg][SIDE_INPUT], state->registers[reg][SIDE_OUTPUT]);
}

/* Gives these registers new values, the same on both sides. `epoch` must be a new name. */
static inline void state_overwrite(State *state, RegisterSet registers, uint64_t epoch)
{
	state->held &= ~registers;
	state->epoch = epoch;
}

/* What the bytes hold that no slot covers. */
typedef enum {
	GAP_MEMORY,	 /* The same on both sides. */
	GAP_GARBAGE,	 /* What was there before the function ran: the same at the same place. */
	GAP_ANY_GARBAGE, /* The same wherever it is. */
} Gap;

Value state_load(const State *state, Side side, int64_t offset, unsigned size, Gap gap);
/* NULL unless one starts there. */
const Slot *state_slot_at(const State *state, Side side, int64_t offset);
bool state_has_slots_in(const State *state, Side side, int64_t offset, unsigned size);

/* Both return false when there is no room. */
bool state_store(State *state, Side side, Slot slot);
bool state_erase(State *state, Side side, int64_t offset, unsigned size);

void state_forget_below(State *state, Side side, int64_t offset);
/* For a store through an unknown pointer, or a call. */
void state_forget_shared(State *state);
