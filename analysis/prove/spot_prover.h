/* A prover with all that it needs, for a check that proves a few functions by itself. */
#pragma once

#include "analysis/prove/proof.h"

typedef struct SpotProver SpotProver;

/* The images must have a machine. */
SpotProver *spot_prover_new(const Pairing *pairing);
void spot_prover_free(SpotProver *spot);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SpotProver, spot_prover_free)

/* For the next proof, without the code that was read for the last. */
Prover *spot_prover_renew(SpotProver *spot);
