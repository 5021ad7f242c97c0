#include "analysis/verify/outside_labels.h"

#include "analysis/prove/spot_prover.h"

bool is_outside_label(const Pairing *pairing, uint64_t user, uint64_t target)
{
	const Image *input = pairing->images[SIDE_INPUT];
	const FunctionPair *function = pairing_function_at(pairing, SIDE_INPUT, target);
	if (!function || !function->is_rewritten || pairing_entry(pairing, SIDE_INPUT, target) ||
	    span_holding(input->islands, target))
		return false;
	const Routine *holder = image_routine_at(input, user);
	return !holder || holder->family != function->routines[SIDE_INPUT]->family;
}

static bool is_proved(Proof proof)
{
	bool answer = proof.state == PROOF_PROVED;
	proof_clear(&proof);
	return answer;
}

static void report(Comparison *comparison, const FunctionPair *function, const OutsideLabel *label,
		   const Proof *proof)
{
	g_autofree char *user =
		image_describe(comparison->pairing->images[SIDE_INPUT], label->user);
	const uint64_t *at = label->place.addresses;
	comparison_report_at(comparison,
			     (Spot){DEFECT_STALE_LABEL,
				    LEVEL_ERROR,
				    {at[SIDE_INPUT], at[SIDE_OUTPUT]},
				    function,
				    {0}},
			     "%s names a label here, and %s: %s", user,
			     proof->state == PROOF_REFUTED ? "other code now lies there"
							   : "the code there is not proved",
			     proof->reason);
}

/* A function that fails without its labels too is reported by the check of code. */
static void prove_function(Comparison *comparison, SpotProver *prover, const FunctionPair *function,
			   const OutsideLabel *first, const OutsideLabel *end)
{
	g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(Match));
	for (const OutsideLabel *label = first; label < end; label++)
		g_array_append_val(places, label->place);
	Proof proof = prover_prove_entered(spot_prover_renew(prover), function, places);
	if (proof.state != PROOF_PROVED &&
	    is_proved(prover_prove(spot_prover_renew(prover), function)))
		report(comparison, function, first, &proof);
	proof_clear(&proof);
}

void prove_outside_labels(Comparison *comparison, GArray *labels)
{
	const Pairing *pairing = comparison->pairing;
	if (!labels->len || !pairing->images[SIDE_OUTPUT]->machine)
		return;
	g_autoptr(SpotProver) prover = spot_prover_new(pairing);
	sort_by_address(labels);
	const OutsideLabel *next = (const OutsideLabel *)labels->data, *end = next + labels->len;
	while (next < end) {
		const OutsideLabel *first = next;
		const FunctionPair *function = pairing_function_at(
			pairing, SIDE_INPUT, first->place.addresses[SIDE_INPUT]);
		while (next < end &&
		       pairing_function_at(pairing, SIDE_INPUT,
					   next->place.addresses[SIDE_INPUT]) == function)
			next++;
		prove_function(comparison, prover, function, first, next);
	}
}
