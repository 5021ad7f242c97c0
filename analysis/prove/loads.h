/*
 * What one side has loaded since the sides were in step, and computed that can trap. The order
 * counts, since another thread, a device or a fault can show it.
 */
#pragma once

#include "support/hash.h"

enum { RECENT_LOADS = 32 };

typedef struct {
	unsigned count; /* May be set back to what it was before the last instruction. */
	unsigned hashed_count;
	uint64_t hashed;	       /* The first ones. */
	uint64_t recent[RECENT_LOADS]; /* The others, as a ring. */
} Loads;

static inline void loads_clear(Loads *loads)
{
	loads->hashed = loads->count = loads->hashed_count = 0;
}

static inline void loads_add(Loads *loads, uint64_t key)
{
	uint64_t *place = &loads->recent[loads->count % RECENT_LOADS];
	if (loads->count++ - loads->hashed_count == RECENT_LOADS) {
		loads->hashed = hash_pair(loads->hashed, *place);
		loads->hashed_count++;
	}
	*place = key;
}

/* Leaves out the recent ones that equal `ignored`, which is 0 for none. */
static inline uint64_t loads_hash(const Loads *loads, uint64_t ignored)
{
	uint64_t hash = loads->hashed;
	for (unsigned i = loads->hashed_count; i < loads->count; i++)
		if (loads->recent[i % RECENT_LOADS] != ignored)
			hash = hash_pair(hash, loads->recent[i % RECENT_LOADS]);
	return hash;
}
