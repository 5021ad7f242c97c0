/* The condition of prove/rules/folding.h: a twin does what the function that it stands for did. */
#include "analysis/code/references.h"
#include "analysis/prove/spot_prover.h"
#include "analysis/verify/check.h"

static void check_fold(Comparison *comparison, SpotProver *prover, const Entry *fold)
{
	const Pairing *pairing = comparison->pairing;
	const Image *input = pairing->images[SIDE_INPUT], *output = pairing->images[SIDE_OUTPUT];
	/* A twin may be a mere jump to the function, if inlining that had not fitted its place. */
	Lead lead = lead_at(output, fold->addresses[SIDE_OUTPUT]);
	if (lead.is_plain && lead.destination.kind == HELD_NUMBER &&
	    lead.destination.value == fold->addresses[SIDE_INPUT] &&
	    lead_at(output, fold->addresses[SIDE_INPUT]).destination.value !=
		    fold->addresses[SIDE_OUTPUT])
		return;
	const FunctionPair *folded =
		pairing_function_at(pairing, SIDE_INPUT, fold->addresses[SIDE_INPUT]);
	FunctionPair twins = {{folded->routines[SIDE_INPUT],
			       image_routine_at(output, fold->addresses[SIDE_OUTPUT])},
			      true};
	Proof proof = spot_prover_prove(prover, &twins, NULL);
	g_autofree char *name = image_routine_name(input, folded->routines[SIDE_INPUT]);
	const uint64_t *at = proof.place.addresses;
	if (proof.state == PROOF_UNPROVED)
		verification_add_unproved(comparison->verification, name, proof.reason);
	else if (proof.state == PROOF_REFUTED)
		comparison_report_at(comparison,
				     (Spot){DEFECT_CODE,
					    LEVEL_ERROR,
					    {at[SIDE_INPUT], at[SIDE_OUTPUT]},
					    folded,
					    {0}},
				     "it is called in place of %s, and %s", name, proof.reason);
	proof_clear(&proof);
}

bool check_folds(Comparison *comparison, GError **error G_GNUC_UNUSED)
{
	const Pairing *pairing = comparison->pairing;
	if (!pairing->folds->len || !pairing->images[SIDE_INPUT]->machine ||
	    !pairing->images[SIDE_OUTPUT]->machine)
		return true;
	g_autoptr(SpotProver) prover = spot_prover_new(pairing);
	for (guint i = 0; i < pairing->folds->len; i++)
		check_fold(comparison, prover, &g_array_index(pairing->folds, Entry, i));
	return true;
}
