/* What the profile's run asks of the processor's front end in one binary. See docs/cost.md. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
	uint64_t lines, pages; /* That hold executed code. 0 when nothing was measured. */
	uint64_t instructions, taken_branches;
	uint64_t line_misses, page_misses; /* By a model of the cache and of the TLB. */
} Footprint;

typedef struct {
	Footprint input, output;
} Footprints;

enum { CACHED_LINES = 512, CACHED_PAGES = 64 };

/* In code that fits the cache, a profile cannot tell one layout from another. */
static inline bool footprints_can_rank(const Footprints *footprints)
{
	return footprints->input.lines > CACHED_LINES;
}

/* The time that it stands for, in instructions. */
int64_t footprint_work(const Footprint *footprint);
