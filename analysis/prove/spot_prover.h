/* A prover with all that it needs, for a check that proves a few functions by itself. */
#pragma once

#include "analysis/prove/proof.h"

typedef struct SpotProver SpotProver;

/* The images must have a machine. */
SpotProver *spot_prover_new(const Pairing *pairing);
void spot_prover_free(SpotProver *spot);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SpotProver, spot_prover_free)

/* `labels` is NULL, or as for prover_prove_entered(). */
Proof spot_prover_prove(SpotProver *spot, const FunctionPair *function, const GArray *labels);
