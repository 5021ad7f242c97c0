/* Where the caller's frame and registers are at one instruction, by the code alone. */
#pragma once

#include "analysis/unwind/rules.h"

enum { UNKNOWN_OFFSET = INT32_MIN, MOST_SLOTS = 32 };

typedef enum { BASE_STACK, BASE_FRAME, BASE_COUNT } FrameBase;
typedef enum { SIGNING_OFF, SIGNING_ON, SIGNING_UNKNOWN } Signing;

/* A word of the stack. All offsets count from the CFA. */
typedef struct {
	int32_t offset;
	uint8_t reg;	 /* It holds the caller's value of this; or, with NO_REGISTER... */
	int32_t pointer; /* ...this offset: a frame pointer that an inlined function saved. */
} FrameSlot;

typedef struct {
	int32_t bases[BASE_COUNT]; /* Where the stack pointer and the frame pointer point. */
	uint64_t intact;	   /* A bit for each register that still has the caller's value. */
	uint8_t signing;
	bool is_lost; /* A register came back from an unknown part of the stack: nothing is known.
		       */
	uint8_t slot_count;
	FrameSlot slots[MOST_SLOTS];
} FrameState;

/* Its `intact` has every register that an unwinder must find again. */
FrameState frame_state_at_entry(const Machine *machine);

/* False when the instruction changes nothing; `after` may then be unset. A call has returned. */
bool frame_state_step(const FrameState *before, const Instruction *instruction,
		      const Machine *machine, FrameState *after);

/* Keeps what holds in both. False when that is all of `state`. */
bool frame_state_meet(FrameState *state, const FrameState *other);

bool frame_state_has_slot(const FrameState *state, int32_t offset, uint8_t reg);
bool frame_state_fits(const FrameState *state, uint8_t reg, Rule rule);

/* A rule that is right in this state, or RULE_UNDEFINED when none is known. */
Rule frame_state_cfa_rule(const FrameState *state, const Machine *machine, FrameBase preferred);
Rule frame_state_register_rule(const FrameState *state, uint8_t reg);
