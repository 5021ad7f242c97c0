/* What the profile's run asks of the processor's front end in one binary. See docs/cost.md. */
#pragma once

#include <stdint.h>

typedef struct {
	uint64_t lines, pages; /* That hold executed code. 0 when nothing was measured. */
	uint64_t instructions, taken_branches;
	uint64_t line_misses, page_misses; /* By a model of the cache and of the TLB. */
} Footprint;

typedef struct {
	Footprint input, output;
} Footprints;

enum { CACHE_LINE = 64, CACHED_LINES = 512, CACHED_PAGES = 64 };
