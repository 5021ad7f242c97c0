/* The map of addresses that the proofs give. */
#pragma once

#include "analysis/code/address_map.h"
#include "analysis/prove/verdict.h"

static inline bool mapping_is_possible(const Pairing *pairing)
{
	return pairing && pairing->has_symbols && pairing->images[SIDE_INPUT]->machine &&
	       pairing->images[SIDE_OUTPUT]->machine;
}

/* The pieces of a Proof for each function. Of folded functions, the first stands for all. */
GArray *mapping_gather(const Pairing *pairing, const Proof *proofs);

/* Reads the pieces that were saved at a path, which may be NULL. Else it proves every function. */
GArray *mapping_find(const Pairing *pairing, const char *path, unsigned threads);
void mapping_save(const GArray *pieces, const char *path);
