/*
 * Without relocations, BOLT takes a label's address in an instruction for a number, and drops the
 * code that only it leads to: the target of __builtin_setjmp, or of a goto out of a nested
 * function.
 */
#include "analysis/code/references.h"
#include "analysis/verify/check.h"

typedef struct {
	Comparison *comparison;
	AddressSet *unreached;
	GHashTable *reported; /* FunctionPair */
} LabelCheck;

static void judge_instruction(const Sweep *sweep, void *data)
{
	LabelCheck *check = data;
	const Pairing *pairing = check->comparison->pairing;
	const Reference *named = &sweep->references[REFERENCE_IMMEDIATE];
	if (named->use != USE_VALUE || !address_set_has(check->unreached, named->target))
		return;
	const FunctionPair *function = pairing_function_at(pairing, SIDE_INPUT, named->target);
	if (!g_hash_table_add(check->reported, (FunctionPair *)function))
		return;

	g_autofree char *user = image_describe(sweep->image, sweep->instruction.address);
	comparison_report_at(
		check->comparison,
		(Spot){DEFECT_STALE_LABEL, LEVEL_ERROR, {named->target, 0}, function, {0}},
		"%s takes the address of a label whose code is lost", user);
}

bool check_labels(Comparison *comparison, GError **error G_GNUC_UNUSED)
{
	const Pairing *pairing = comparison->pairing;
	const Proof *proofs = comparison_await_proofs(comparison);
	g_autoptr(AddressSet) unreached = address_set_new();
	bool has_any = false;
	for (guint i = 0; proofs && i < pairing->functions->len; i++) {
		for (guint j = 0; proofs[i].unreached && j < proofs[i].unreached->len; j++) {
			address_set_add(unreached, g_array_index(proofs[i].unreached, uint64_t, j));
			has_any = true;
		}
	}

	g_autoptr(GHashTable) reported = g_hash_table_new(NULL, NULL);
	if (has_any)
		sweep_users(pairing->images[SIDE_INPUT], unreached, judge_instruction,
			    &(LabelCheck){comparison, unreached, reported});
	return true;
}
