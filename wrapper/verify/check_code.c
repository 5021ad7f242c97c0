/* Counts the rewritten functions, which no check proves yet. */
#include "verify/comparison.h"

void proof_clear(Proof *proof)
{
	g_free(proof->reason);
}

bool check_code(Comparison *comparison, GError **error G_GNUC_UNUSED)
{
	for (guint i = 0; i < comparison->pairing->functions->len; i++)
		comparison->verification->rewritten +=
			pairing_function(comparison->pairing, i)->is_rewritten;
	comparison_share_proofs(comparison, NULL);
	return true;
}
