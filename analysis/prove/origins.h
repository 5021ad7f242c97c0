/* Pairs the instructions that the two sides run between events, for the map of addresses. */
#pragma once

#include "analysis/code/address_map.h"
#include "analysis/prove/event.h"

typedef struct {
	const Instruction *instruction;
	guint inlining;
} Executed;

static inline void origins_note(Walk *walk, Side side, const Instruction *instruction,
				guint inlining)
{
	if (walk->proof.pieces && walk->is_first_visit && instruction->kind != INSTRUCTION_NOTHING)
		*(Executed *)vector_add(walk->sides[side].executed, sizeof(Executed)) =
			(Executed){instruction, inlining};
}

/* When both sides are in step. Adds to the proof's pieces. */
void origins_pair(Walk *walk);
/* At the guard of a promoted call, which belongs to that call and not to what is inlined after it.
 */
void origins_pair_guard(Walk *walk);
