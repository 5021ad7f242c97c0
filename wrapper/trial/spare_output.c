#include "trial/spare_output.h"

#include "mend/output.h"
#include "support/files.h"

static bool can_be_mended(const Verification *verification)
{
	for (guint i = 0; i < verification->defects->len; i++) {
		const Defect *defect = verification_defect(verification, i);
		if (defect_is_fault(defect, verification->level) && output_mend_for(defect->kind))
			return true;
	}
	return false;
}

void spare_output_offer(SpareOutput *spare, const Trial *failed, Invocation **invocation)
{
	if (!failed->mode->keeps_output || failed->has_side_files ||
	    failed->plan->output_mends->len || !can_be_mended(failed->verification))
		return;
	spare_output_clear(spare);
	*spare = (SpareOutput){g_steal_pointer(invocation),
			       plan_ref(failed->plan),
			       failed->bolt,
			       failed->gain,
			       failed->seconds,
			       spare->uses};
}

Invocation *spare_output_take(SpareOutput *spare, Trial *trial)
{
	if (!spare->invocation || trial->mode != &candidate_run || trial->is_repeat ||
	    !trial->plan->output_mends->len || trial->bolt != spare->bolt ||
	    !plan_runs_alike(trial->plan, spare->plan))
		return NULL;
	trial->gain = spare->gain;
	trial->seconds = spare->seconds;
	spare->uses++;
	return g_steal_pointer(&spare->invocation);
}

void spare_output_clear(SpareOutput *spare)
{
	if (spare->invocation)
		remove_tree(spare->invocation->folder);
	g_clear_pointer(&spare->invocation, invocation_free);
	g_clear_pointer(&spare->plan, plan_unref);
}
