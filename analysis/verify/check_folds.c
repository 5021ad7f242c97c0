/* The condition of prove/rules/folding.h: a twin does what the function that it stands for did. */
#include "analysis/code/references.h"
#include "analysis/prove/spot_prover.h"
#include "analysis/verify/check.h"

enum { MOST_FURTHER_TWINS = 256 };

/* A twin may be a mere jump to the function, if inlining that had not fitted its place. */
static bool only_leads_back(const Image *output, const Entry *fold)
{
	Lead lead = lead_at(output, fold->addresses[SIDE_OUTPUT]);
	return lead.is_plain && lead.destination.kind == HELD_NUMBER &&
	       lead.destination.value == fold->addresses[SIDE_INPUT] &&
	       lead_at(output, fold->addresses[SIDE_INPUT]).destination.value !=
		       fold->addresses[SIDE_OUTPUT];
}

static bool is_repeated(const GArray *pairs, guint index)
{
	const Entry *all = (const Entry *)pairs->data;
	for (guint i = 0; i < index; i++)
		if (!memcmp(all[i].addresses, all[index].addresses, sizeof all->addresses))
			return true;
	return false;
}

/* Also the pairs that this rests on. */
static Proof prove_fold(const Pairing *pairing, SpotProver *prover, const Entry *fold)
{
	g_autoptr(GArray) pairs = g_array_new(FALSE, FALSE, sizeof(Entry));
	g_array_append_vals(pairs, fold, 1);
	for (guint i = 0; i < MOST_FURTHER_TWINS;) {
		FunctionPair twins = {.is_rewritten = true};
		for (Side side = 0; side < SIDE_COUNT; side++)
			twins.routines[side] =
				image_routine_at(pairing->images[side],
						 g_array_index(pairs, Entry, i).addresses[side]);
		Proof proof = prover_prove_twins(spot_prover_renew(prover), &twins, pairs);
		for (i++; i < pairs->len && is_repeated(pairs, i);)
			g_array_remove_index_fast(pairs, i);
		if (proof.state != PROOF_PROVED || i == pairs->len)
			return proof;
		proof_clear(&proof);
	}
	return (Proof){.state = PROOF_UNPROVED,
		       .reason = g_strdup("it rests on too many other folded functions")};
}

static void check_fold(Comparison *comparison, SpotProver *prover, const Entry *fold)
{
	const Pairing *pairing = comparison->pairing;
	const Image *input = pairing->images[SIDE_INPUT];
	if (only_leads_back(pairing->images[SIDE_OUTPUT], fold))
		return;
	const FunctionPair *folded =
		pairing_function_at(pairing, SIDE_INPUT, fold->addresses[SIDE_INPUT]);
	Proof proof = prove_fold(pairing, prover, fold);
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
