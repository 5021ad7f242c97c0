#include "reduce/judge.h"

#include "repair/respelling.h"

/* No flag of ours is added, so the bundle's script runs what was tried. */
static const Trial *trial_on(const Judge *judge, const Program *bolt, const Plan *plan,
			     const ReducedFiles *files)
{
	g_autoptr(Changes) respellings =
		bolt ? respellings_for_version(plan->command, bolt->major) : changes_new();
	g_autoptr(Plan) spelled = plan_with(plan, respellings);
	return scheduler_trial(judge->diagnosis->scheduler,
			       (Request){&reduction_run, spelled, true,
					 .sought = judge->fault->failure, .binary = files->binary,
					 .profile = files->profile, .bolt = bolt});
}

const Trial *judge_trial(const Judge *judge, const Plan *plan, const ReducedFiles *files)
{
	return trial_on(judge, NULL, plan, files);
}

/* Nearly every output has some defect, and only the fault's own counts. */
static bool passes(const Judge *judge, const Trial *trial)
{
	return trial->state == TRIAL_DONE &&
	       (!trial->failure || trial->failure->kind == KIND_BAD_OUTPUT) &&
	       trial_verdict(trial, judge->fault->failure) != VERDICT_SAME;
}

static GPtrArray *trials_on(const Judge *judge, const GPtrArray *bolts, const Plan *plan,
			    const ReducedFiles *files)
{
	GPtrArray *trials = g_ptr_array_new();
	for (guint i = 0; i < bolts->len; i++)
		g_ptr_array_add(trials, (gpointer)trial_on(judge, bolts->pdata[i], plan, files));
	return trials;
}

bool judge_init(Judge *judge, const Diagnosis *diagnosis, const Fault *fault, const Plan *plan,
		const ReducedFiles *files, Strings *versions)
{
	*judge = (Judge){diagnosis, fault, NULL, program_installed_bolts(), g_ptr_array_new()};
	for (guint i = judge->bolts->len; i-- > 0;)
		if (g_str_equal(((const Program *)judge->bolts->pdata[i])->real_path,
				diagnosis->session->bolt->real_path))
			g_ptr_array_remove_index(judge->bolts, i);
	g_autoptr(GPtrArray) others = trials_on(judge, judge->bolts, plan, files);
	judge->whole =
		scheduler_await(diagnosis->scheduler, judge_trial(judge, plan, files), others);
	if (trial_verdict(judge->whole, fault->failure) != VERDICT_SAME)
		return false;

	for (guint i = 0; i < others->len; i++) {
		const Trial *trial =
			scheduler_await(diagnosis->scheduler, others->pdata[i], others);
		if (trial->state != TRIAL_DONE)
			return false;
		if (passes(judge, trial))
			g_ptr_array_add(judge->controls, judge->bolts->pdata[i]);
		strings_addf(versions, "llvm-bolt %u: %s%s", trial->bolt->major,
			     passes(judge, trial) ? "passes" : "fails, ",
			     passes(judge, trial) ? ""
						  : kind_id(trial->failure ? trial->failure->kind
									   : KIND_BAD_OUTPUT));
	}
	return true;
}

void judge_clear(Judge *judge)
{
	if (!judge->diagnosis)
		return;
	scheduler_end_guesses(judge->diagnosis->scheduler);
	g_ptr_array_unref(judge->controls);
	g_ptr_array_unref(judge->bolts);
}

/* What is blanked can cause a defect of the same kind, but hardly at the same place. */
const Defect *judge_defect(const Judge *judge, const Trial *trial)
{
	const Failure *sought = judge->fault->failure;
	const Verification *now = trial_evidence(trial, sought),
			   *before = trial_evidence(judge->whole, sought);
	for (guint i = 0; now && before && i < now->defects->len; i++) {
		const Defect *defect = verification_defect(now, i);
		if (defect->kind != failure_defect(sought) || !defect_is_fault(defect, now->level))
			continue;
		for (guint old = 0; old < before->defects->len; old++)
			if (verification_defect(before, old)->kind == defect->kind &&
			    verification_defect(before, old)->input_address ==
				    defect->input_address)
				return defect;
	}
	return NULL;
}

static bool shows_fault(const Judge *judge, const Trial *trial)
{
	const Failure *sought = judge->fault->failure;
	if (trial_verdict(trial, sought) != VERDICT_SAME)
		return false;
	if (sought->kind == KIND_BAD_OUTPUT)
		return judge_defect(judge, trial);
	return sought->kind != KIND_ERROR || failure_is_loose(sought) ||
	       failure_has_same_message(trial->failure, judge->whole->failure);
}

Verdict judge_verdict(const Judge *judge, const Plan *plan, const ReducedFiles *files,
		      const GPtrArray *likely)
{
	const Trial *trial = scheduler_await(judge->diagnosis->scheduler,
					     judge_trial(judge, plan, files), likely);
	return shows_fault(judge, trial)    ? VERDICT_SAME
	       : trial->state == TRIAL_DONE ? VERDICT_OTHER
					    : VERDICT_UNJUDGED;
}

Verdict judge_controls(const Judge *judge, const Plan *plan, const ReducedFiles *files)
{
	g_autoptr(GPtrArray) controls = trials_on(judge, judge->controls, plan, files);
	for (guint i = 0; i < controls->len; i++) {
		const Trial *trial =
			scheduler_await(judge->diagnosis->scheduler, controls->pdata[i], controls);
		if (!passes(judge, trial))
			return trial->state == TRIAL_DONE ? VERDICT_OTHER : VERDICT_UNJUDGED;
	}
	return VERDICT_SAME;
}
