/* Which instructions the walk has been through. */
#pragma once

#include "analysis/prove/walk.h"

typedef struct {
	Span routine;
	guint8 *lengths; /* For each byte: of the instruction that was visited there, or 0. */
} Visited;

/* The lengths of the function itself or of a fragment; NULL for any other routine. */
guint8 *visits_of(Walk *walk, Side side, const Routine *routine);
/* False outside those. */
bool visits_add(Walk *walk, Side side, const Instruction *instruction);
bool visits_have(const Walk *walk, Side side, uint64_t address);
void visits_clear(Walk *walk);
