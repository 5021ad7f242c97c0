/* What the profile's run fetches in the input and in the output. */
#pragma once

#include "analysis/footprint/branches.h"
#include "analysis/footprint/footprint.h"
#include "analysis/prove/proof.h"

/*
 * `branches` are the input's, and finished. `proofs` has one for each of the pairing's functions.
 * Both images must have a machine.
 */
Footprints fetches_measure(Branches *branches, const Pairing *pairing, const Proof *proofs);
