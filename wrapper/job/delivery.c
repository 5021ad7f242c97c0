#include "job/delivery.h"

#include <math.h>

#include "support/console.h"
#include "support/files.h"

enum { FINAL_ATTEMPTS = 3 };

/* A candidate's side files were private, and its output may name them. */
static bool is_final(const Trial *candidate)
{
	const Arguments *arguments = candidate->plan->arguments;
	return candidate->output && !candidate->has_side_files &&
	       !arguments_enable(arguments, "instrument") &&
	       !arguments_enable(arguments, "keep-tmp") &&
	       !arguments_have_trait(arguments, WRITES_FILE | LITTERS);
}

/* A run that gives no output can be tried again. A bad output shows that a good one was luck. */
static const Trial *run_for_files(const Diagnosis *diagnosis, const Trial *candidate)
{
	for (Request final = {&final_run, .plan = candidate->plan};;) {
		const Trial *trial = scheduler_run(diagnosis->scheduler, final);
		if (!trial->failure || trial->failure->kind == KIND_BAD_OUTPUT ||
		    ++final.repeat == FINAL_ATTEMPTS)
			return trial;
		say("the run of the verified plan failed (%s); trying it again",
		    trial->failure->message);
	}
}

void delivery_copy_input(const Session *session, Outcome *outcome)
{
	g_autoptr(GError) error = NULL;
	g_autofree char *folder = workspace_folder(session->workspace, &error);
	outcome->result = RESULT_UNOPTIMIZED;
	outcome->status = 0;
	if (folder) {
		outcome->file = g_build_filename(folder, session->destination.name, NULL);
		file_copy(session->command->input, outcome->file, &error);
	}
	outcome_fail(outcome, error);
}

bool delivery_take_file(const Diagnosis *diagnosis, const Trial *verified, Outcome *outcome)
{
	const Trial *final = is_final(verified) ? verified : run_for_files(diagnosis, verified);
	if (final->failure) {
		Fault *unsteady = fault_new(final->failure, final->plan, NULL);
		unsteady->flaky = true;
		g_ptr_array_add(outcome->faults, unsteady);
	}
	if (trial_passed(final))
		text_set(&outcome->file, final->output);
	return trial_passed(final);
}

/* Then BOLT's output may well be right, and is a smaller risk than what else is left. */
static bool lacks_only_proof(const Outcome *outcome)
{
	const Fault *last =
		outcome->faults->len ? outcome->faults->pdata[outcome->faults->len - 1] : NULL;
	return outcome->obstacle || (last && (failure_defect(last->failure) == DEFECT_UNPROVED));
}

bool delivery_accepts(const Loss *loss, Outcome *outcome)
{
	outcome->needs_allow = loss->cost.needs_allow & ~outcome->settings->allow;
	outcome->would_copy = loss->cost.needs_allow & ALLOW_UNOPTIMIZED;
	g_ptr_array_set_size(outcome->demands_lost, 0);
	strings_add_all(outcome->demands_lost, loss->demands);
	return !outcome->needs_allow;
}

void delivery_make(const Diagnosis *diagnosis, const Trial *verified, Outcome *outcome)
{
	const Session *session = diagnosis->session;
	if (verified) {
		g_auto(Loss) loss = loss_of(verified->plan->changes, session->facts, 0);
		if (delivery_accepts(&loss, outcome) &&
		    delivery_take_file(diagnosis, verified, outcome)) {
			outcome->result = RESULT_REPAIRED;
			outcome->status = 0;
			return;
		}
	}

	g_auto(Loss) copy = loss_of_copy(session->facts);
	bool may_copy = !(copy.cost.needs_allow & ~session->settings->allow);
	/* A copy writes no profile, so it is never advised in place of an instrumented binary. */
	bool advises_copy = !outcome->needs_allow &&
			    !arguments_enable(session->command->arguments, "instrument");
	if (session->writes_binary && (may_copy || advises_copy) &&
	    delivery_accepts(&copy, outcome)) {
		delivery_copy_input(session, outcome);
		outcome->gain_kept = gain_share(0, diagnosis->full_gain.counted);
		outcome->work_kept = 0;
	} else if (lacks_only_proof(outcome)) {
		outcome->needs_allow = ALLOW_UNPROVED;
		outcome->would_copy = false;
		g_ptr_array_set_size(outcome->demands_lost, 0);
	}
}
