/* Counts what is fetched, through an instruction cache and a TLB that evict the least recent. */
#pragma once

#include <glib.h>

#include "analysis/footprint/footprint.h"

enum { CACHE_WAYS = 8 };

typedef struct {
	Footprint counts;
	uint64_t sets[CACHED_LINES / CACHE_WAYS][CACHE_WAYS], tlb[CACHED_PAGES]; /* Latest first. */
	GHashTable *lines, *pages; /* All that were ever fetched. */
} FrontEnd;

FrontEnd *front_end_new(void);
void front_end_free(FrontEnd *front_end);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FrontEnd, front_end_free)

void front_end_fetch(FrontEnd *front_end, uint64_t address, uint64_t size, unsigned instructions);
