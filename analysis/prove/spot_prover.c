#include "analysis/prove/spot_prover.h"

struct SpotProver {
	ExceptionTables *tables[SIDE_COUNT];
	CodeReader *readers[SIDE_COUNT];
	ProofBasis *basis;
	Prover *prover;
};

SpotProver *spot_prover_new(const Pairing *pairing)
{
	SpotProver *spot = g_new(SpotProver, 1);
	for (Side side = 0; side < SIDE_COUNT; side++) {
		spot->tables[side] = exception_tables_read(pairing->images[side]);
		spot->readers[side] = code_reader_of_side(pairing, side);
	}
	spot->basis = proof_basis_new(pairing, (const ExceptionTables *const *)spot->tables);
	spot->prover = prover_new(spot->basis, spot->readers, false);
	return spot;
}

void spot_prover_free(SpotProver *spot)
{
	prover_free(spot->prover);
	proof_basis_free(spot->basis);
	for (Side side = 0; side < SIDE_COUNT; side++) {
		code_reader_free(spot->readers[side]);
		exception_tables_free(spot->tables[side]);
	}
	g_free(spot);
}

Prover *spot_prover_renew(SpotProver *spot)
{
	for (Side side = 0; side < SIDE_COUNT; side++)
		code_reader_forget(spot->readers[side]);
	return spot->prover;
}
