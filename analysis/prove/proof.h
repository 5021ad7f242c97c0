/* Proves functions, each by the first of a few walks that succeeds. */
#pragma once

#include "analysis/code/reader.h"
#include "analysis/prove/verdict.h"
#include "analysis/unwind/exceptions.h"

void proof_clear(Proof *proof);

/* What is known of the whole files. Any thread may use it. The images must have a machine. */
typedef struct ProofBasis ProofBasis;

ProofBasis *proof_basis_new(const Pairing *pairing,
			    const ExceptionTables *const tables[SIDE_COUNT]);
void proof_basis_free(ProofBasis *basis);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProofBasis, proof_basis_free)

/* For one thread. */
typedef struct Prover Prover;

Prover *prover_new(const ProofBasis *basis, CodeReader *const readers[SIDE_COUNT],
		   bool wants_pieces);
void prover_free(Prover *prover);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Prover, prover_free)

Proof prover_prove(Prover *prover, const FunctionPair *function);
/* The same, if code that is not walked may go on at `labels`, each a Match in that function. */
Proof prover_prove_entered(Prover *prover, const FunctionPair *function, const GArray *labels);
/* The same for a folded function and its twin. It holds only if each Entry that this adds to
 * `further` does too. */
Proof prover_prove_twins(Prover *prover, const FunctionPair *twins, GArray *further);
