/* What a footprint means for the choice of a plan. See docs/cost.md. */
#pragma once

#include <stdbool.h>

#include "analysis/footprint/footprint.h"

/* In code that fits the cache, a profile cannot tell one layout from another. */
static inline bool footprints_can_rank(const Footprints *footprints)
{
	return footprints->input.lines > CACHED_LINES;
}

/* The time that it stands for, in instructions. */
int64_t footprint_work(const Footprint *footprint);
