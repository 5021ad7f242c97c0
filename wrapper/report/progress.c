#include "report/progress.h"

#include "report/wording.h"
#include "support/console.h"

static void show_trial(void *context G_GNUC_UNUSED, const Trial *trial, unsigned number)
{
	/* The first runs are the user's own. If they are healthy, there is nothing to say. */
	if (trial->mode->is_shown || (number <= 2 && !trial->failure && trial->plain))
		return;
	g_autofree char *text = g_strdup_printf(
		"trial %u (%s, %.1f s): %s", number, trial->mode->name, trial->seconds,
		trial->failure ? kind_id(trial->failure->kind) : "passes");
	console_show_status(text);
}

static void show_fault(void *context G_GNUC_UNUSED, const Fault *fault, unsigned runs_left)
{
	g_autofree char *failure = wording_failure_briefly(fault->failure);
	g_autofree char *cause = wording_flags(fault);
	say_wrapped("found: %s; so far blaming %s; at most %u more runs", failure, cause,
		    runs_left);
}

static void show_plan(void *context G_GNUC_UNUSED, const Diagnosis *diagnosis,
		      const Trial *verified, unsigned runs_left)
{
	g_autoptr(Repair) repair =
		repair_new(verified, diagnosis->session->facts, diagnosis->full_gain);
	g_autofree char *steps = wording_repair(repair);
	g_autofree char *kept = wording_gain_kept(repair->work_kept);
	say_wrapped("in hand: %s (%s); looking for a better plan, for at most %u more runs", steps,
		    kept ? kept : "verified", runs_left);
}

JobObserver progress_observer(void)
{
	return (JobObserver){{show_trial, NULL}, {show_fault, show_plan, NULL}};
}
