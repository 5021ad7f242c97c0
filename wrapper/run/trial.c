#include "run/trial.h"

#include "analysis/mend/output.h"
#include "mend/mend.h"
#include "run/key.h"

const RunMode own_run = {"own", .is_real = true, .is_shown = true, .keeps_output = true};
const RunMode final_run = {"final", .is_real = true, .keeps_output = true};
const RunMode candidate_run = {"candidate", .keeps_output = true, .measures = true};
const RunMode evidence_run = {"evidence", .measures = true, .places = true};
const RunMode preview_run = {"preview", .previews = true};
const RunMode probe_run = {"probe", .seeks = true};
const RunMode reduction_run = {"reduction", .seeks = true, .runs_to_end = true};
const RunMode bare_run = {"bare", .keeps_output = true, .is_unchecked = true};

static Checks checks_for(const Request *request, const Session *session)
{
	const Failure *sought = request->mode->seeks ? request->sought : NULL;
	if (!session->command->tool->rewrites || request->mode->is_unchecked ||
	    (sought && sought->kind != KIND_BAD_OUTPUT))
		return CHECK_NOTHING;
	if ((sought && !sought->by_test) || request->mode->previews)
		return CHECK_FILE;

	/* Running the real instrumented binary would add to the user's profile. */
	bool runnable = session->writes_binary &&
			!(request->mode->is_real &&
			  arguments_enable(session->command->arguments, "instrument"));
	return session->settings->test && runnable ? CHECK_FILE_AND_TEST : CHECK_FILE;
}

bool failure_resists_mend(const Failure *failure)
{
	return failure->kind == KIND_BAD_OUTPUT && !failure->is_mended &&
	       output_mend_for(failure_defect(failure));
}

static Mending mending_for(const Request *request, const Session *session)
{
	const RunMode *mode = request->mode;
	if (!session->mends_outputs)
		return MENDING_OFF;
	if (mode->places || (mode->seeks && failure_resists_mend(request->sought)))
		return MENDING_ALWAYS;
	return mode->previews || (mode->seeks && !request->sought->by_test) ? MENDING_PRESUMED
									    : MENDING_IF_ENOUGH;
}

static size_t selection_size(const Session *session)
{
	return session->facts->functions->len / 8 + 1;
}

static guint8 *selection_of(const Items *items, const Session *session)
{
	guint8 *bits = g_malloc0(selection_size(session));
	for (guint i = 0; i < items->len; i++)
		bits[items_at(items, i) / 8] |= 1U << items_at(items, i) % 8;
	return bits;
}

/* By what the plan comes to, and not by its changes: several may come to the same. */
static char *key_for(const Trial *trial, const Request *request, const Session *session)
{
	const Plan *plan = trial->plan;
	g_autoptr(Strings) parts = key_argument_texts(plan->command, plan->arguments);
	strings_addf(parts, "%s %d %u %d %d %d %d %u %u", trial->mode->name, trial->plain,
		     request->repeat, trial->checks, trial->mending, trial->verbose,
		     trial->by_skipping, plan->mends->len, plan->skipped->len);
	strings_add(parts, trial->binary ? trial->binary : "");
	strings_add(parts, trial->profile ? trial->profile : "");
	strings_add_all(parts, plan->mends);
	strings_add_all(parts, plan->skipped);
	strings_add(parts, trial->bolt ? trial->bolt->real_path : "");
	/* The checks find every defect, whichever is sought. */
	bool is_shared = !trial->sought || trial->checks == CHECK_FILE;
	g_ptr_array_add(parts, is_shared ? g_strdup("") : failure_signature(trial->sought));
	if (trial->only)
		g_ptr_array_add(parts, g_base64_encode(trial->only, selection_size(session)));
	return key_digest(parts);
}

Trial *trial_new(const Request *request, const Session *session)
{
	const Failure *sought = request->mode->seeks ? request->sought : NULL;
	Trial *trial = g_new0(Trial, 1);
	*trial = (Trial){
		.mode = request->mode,
		.plan = plan_ref(request->plan),
		.plain = request->plain,
		.by_skipping = request->by_skipping,
		.is_repeat = request->repeat > 0,
		.sought = sought,
		.only = request->only ? selection_of(request->only, session) : NULL,
		.binary = g_strdup(request->binary),
		.profile = g_strdup(request->profile),
		.bolt = request->bolt ? request->bolt
				      : session_other_bolt(session, request->plan->bolt),
		.checks = checks_for(request, session),
		.mending = mending_for(request, session),
		.verbose = request->mode->places || (sought && sought->position.pass),
		.gain = GAIN_UNKNOWN,
	};
	trial->key = key_for(trial, request, session);
	return trial;
}

void trial_forget_result(Trial *trial)
{
	g_clear_pointer(&trial->failure, failure_free);
	g_clear_pointer(&trial->found, verification_unref);
	g_clear_pointer(&trial->verification, verification_unref);
	g_clear_pointer(&trial->output, g_free);
	trial->tested = false;
	trial->state = TRIAL_IDLE;
}

void trial_free(Trial *trial)
{
	trial_forget_result(trial);
	g_free(trial->key);
	plan_unref(trial->plan);
	g_free(trial->only);
	g_free(trial->binary);
	g_free(trial->profile);
	g_free(trial);
}

bool trial_has_caused(const Trial *trial, const Failure *failure)
{
	return failure_defect(failure) == DEFECT_DEBUG_INFO &&
	       mends_withhold_debug_info(trial->plan->mends);
}

GPtrArray *trial_mended_errors(const Trial *trial)
{
	GPtrArray *failures =
		trial->found ? verification_failures(trial->found) : g_ptr_array_new();
	for (guint i = failures->len; i-- > 0;) {
		Failure *failure = failures->pdata[i];
		failure->is_mended =
			verification_has(trial->found, failure_defect(failure), LEVEL_ERROR) &&
			!verification_has(trial->verification, failure_defect(failure),
					  LEVEL_ERROR);
		if (!failure->is_mended || trial_has_caused(trial, failure))
			g_ptr_array_remove_index(failures, i);
	}
	return failures;
}

Verdict trial_verdict(const Trial *trial, const Failure *sought)
{
	if (trial->state != TRIAL_DONE)
		return VERDICT_UNJUDGED;
	if (trial->failure && failure_is_same(trial->failure, sought))
		return VERDICT_SAME;
	/* An output can have several faults, and a trial that is shared names only one. */
	const Verification *evidence = trial_evidence(trial, sought);
	g_autoptr(Failure) found = evidence ? verification_failure(evidence, sought) : NULL;
	if (found && failure_is_same(found, sought))
		return VERDICT_SAME;
	return trial->failure ? VERDICT_OTHER : VERDICT_PASS;
}

Cost trial_cost(const Trial *trial, const Facts *facts)
{
	return cost_measured(trial->plan->changes, facts, trial->gain,
			     trial->verification ? &trial->verification->footprints : NULL);
}

GVariant *trial_result_to_variant(const Trial *trial)
{
	return g_variant_new(
		"(xdbbm@" VERIFICATION_VARIANT "m@" VERIFICATION_VARIANT "m@" FAILURE_VARIANT ")",
		trial->gain, trial->seconds, trial->tested, trial->has_side_files,
		trial->found ? verification_to_variant(trial->found) : NULL,
		trial->verification ? verification_to_variant(trial->verification) : NULL,
		trial->failure ? failure_to_variant(trial->failure) : NULL);
}

void trial_take_result(Trial *trial, GVariant *variant)
{
	gboolean tested = FALSE, has_side_files = FALSE;
	g_autoptr(GVariant) found = NULL;
	g_autoptr(GVariant) verification = NULL;
	g_autoptr(GVariant) failure = NULL;
	g_variant_get(variant, "(xdbbm@*m@*m@*)", &trial->gain, &trial->seconds, &tested,
		      &has_side_files, &found, &verification, &failure);
	trial->tested = tested;
	trial->has_side_files = has_side_files;
	if (found && verification) {
		trial->found = verification_from_variant(found);
		trial->verification = verification_from_variant(verification);
	}
	trial->failure = failure ? failure_from_variant(failure) : NULL;
	trial->state = TRIAL_DONE;
}
