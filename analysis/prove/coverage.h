/* Every way into the function is walked, and every instruction of the output is accounted for. */
#pragma once

#include "analysis/prove/walk.h"

/* A word of data that holds an address inside a function. */
typedef struct {
	uint64_t target, place;
	bool is_certain; /* A relocation says that it is an address. */
} DataLabel;

/* DataLabel, by target. */
GArray *coverage_read_data_labels(const Pairing *pairing);

/* Returns whether it came to its end with nothing left to do. */
bool coverage_walk_all(Walk *walk, const GArray *data_labels);

/* The input's instructions that the walk has not reached, with the no-ops before them. */
GArray *coverage_list_unreached(const Walk *walk);
