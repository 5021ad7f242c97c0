/* What the profile's run fetches in the input and in the output. */
#pragma once

#include "analysis/code/branches.h"
#include "analysis/code/footprint.h"
#include "analysis/code/proof.h"

/*
 * `branches` are the input's, and finished. `proofs` has one for each of the pairing's functions.
 * Both images must have a machine.
 */
Footprints traffic_measure(Branches *branches, const Pairing *pairing, const Proof *proofs);
