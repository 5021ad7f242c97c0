#include "repair/preview.h"

static bool foresees_defects(const Facts *facts)
{
	for (guint i = 0; facts && i < facts->findings->len; i++) {
		const Finding *finding = facts->findings->pdata[i];
		if (finding->level != LEVEL_NOTE && !finding->is_remote &&
		    finding->functions->len && finding->hazard->kinds == 1U << KIND_BAD_OUTPUT)
			return true;
	}
	return false;
}

/* These take most of the time, and act when folding and inlining are over. */
static bool is_late(const Argument *flag)
{
	static const char *const passes[] = {"frame-optimizer", "reorder-blocks",
					     "reorder-functions", "split-functions", NULL};
	return (flag->traits & KEEPS_DEBUG_INFO) ||
	       (flag->pass && g_strv_contains(passes, flag->pass));
}

const Trial *preview_trial(const Diagnosis *diagnosis, const Plan *plan)
{
	const Session *session = diagnosis->session;
	if (!session_runs_slowly(session) || session->settings->blind ||
	    session->settings->verify == VERIFY_BASIC || !foresees_defects(session->facts))
		return NULL;
	g_autoptr(Changes) drops = g_ptr_array_new_with_free_func((GDestroyNotify)change_unref);
	for (guint i = 0; i < plan->arguments->len; i++)
		if (is_late(plan->arguments->pdata[i]))
			g_ptr_array_add(drops, change_dropping(plan->arguments->pdata[i]));
	g_autoptr(Plan) cheap = plan_with(plan, drops);
	return drops->len
		       ? scheduler_trial(diagnosis->scheduler,
					 (Request){&preview_run, cheap, .plain = diagnosis->plain})
		       : NULL;
}

Plan *preview_likely_repair(const Trial *preview, const Plan *plan)
{
	g_autoptr(Changes) skips = g_ptr_array_new_with_free_func((GDestroyNotify)change_unref);
	g_autoptr(GPtrArray) failures = preview->verification
						? verification_failures(preview->verification)
						: g_ptr_array_new();
	for (guint i = 0; i < failures->len; i++) {
		g_autoptr(Strings) named = verification_functions(
			preview->verification, failure_defect(failures->pdata[i]));
		g_ptr_array_add(skips, change_skipping(named));
	}
	return plan_with(plan, skips);
}
