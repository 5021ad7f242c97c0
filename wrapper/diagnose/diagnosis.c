#include "diagnose/diagnosis.h"

Diagnosis *diagnosis_new(const Session *session, Scheduler *scheduler)
{
	Diagnosis diagnosis = {session, scheduler, .full_gain = {GAIN_UNKNOWN, GAIN_UNKNOWN},
			       .faults = faults_new()};
	return g_memdup2(&diagnosis, sizeof diagnosis);
}

void diagnosis_free(Diagnosis *diagnosis)
{
	scheduler_end_guesses(diagnosis->scheduler);
	g_ptr_array_unref(diagnosis->faults);
	g_free(diagnosis);
}

Fault *diagnosis_add_fault(Diagnosis *diagnosis, const Trial *failed, Fault *previous)
{
	Fault *fault = fault_new(failed->failure, failed->plan, previous);
	fault->seconds = failed->seconds;
	const Verification *evidence = trial_evidence(failed, failed->failure);
	fault->verification = evidence ? verification_ref(evidence) : NULL;
	g_ptr_array_add(diagnosis->faults, fault);
	return fault;
}

void diagnosis_note_gain(Diagnosis *diagnosis, const Trial *trial)
{
	FullGain *full = &diagnosis->full_gain;
	if (trial->state != TRIAL_DONE)
		return;
	g_auto(Loss) loss = loss_of(trial->plan->changes, diagnosis->session->facts, trial->gain);
	if (loss.changes_counts ||
	    (trial->failure && failure_defect(trial->failure) == DEFECT_PROFILE))
		return;
	if (full->counted == GAIN_UNKNOWN)
		full->counted = trial->gain;
	if (full->work == GAIN_UNKNOWN && !loss.cost.layout_lost && trial->verification)
		full->work = work_saved(&trial->verification->footprints);
}

void diagnosis_measure_gain(Diagnosis *diagnosis, const Fault *first)
{
	const Failure *failure = first->failure;
	bool got_far = failure->kind == KIND_BAD_OUTPUT || failure->position.stage >= STAGE_EMIT;
	if (diagnosis->full_gain.counted == GAIN_UNKNOWN && got_far && !diagnosis->plain &&
	    diagnosis->session->command->profile)
		diagnosis_note_gain(diagnosis,
				    scheduler_run(diagnosis->scheduler,
						  diagnosis_evidence(diagnosis, first->plan)));
}

Request diagnosis_candidate(const Diagnosis *diagnosis, const Plan *plan)
{
	return (Request){&candidate_run, plan, .plain = diagnosis->plain};
}

Request diagnosis_evidence(const Diagnosis *diagnosis, const Plan *plan)
{
	return (Request){&evidence_run, plan, .plain = diagnosis->plain};
}

Request diagnosis_probe(const Diagnosis *diagnosis, const Fault *fault, const Plan *plan)
{
	return (Request){&probe_run, plan, diagnosis->plain, .sought = fault->failure};
}

Verdict diagnosis_ask(const Diagnosis *diagnosis, const Fault *fault, const Plan *plan)
{
	Request probe = diagnosis_probe(diagnosis, fault, plan);
	return trial_verdict(scheduler_run(diagnosis->scheduler, probe), fault->failure);
}

static bool has_lost_its_flags(const Finding *finding, const Plan *plan)
{
	for (guint i = 0; i < plan->arguments->len; i++)
		if (arguments_contain(finding->flags, argument_as_given(plan->arguments->pdata[i])))
			return false;
	return finding->flags->len > 0;
}

/*
 * A hazard that says nothing of how it shows may be behind any error, and behind no warning. Only
 * a pass leaves a function unproved.
 */
static bool shows_otherwise(const Hazard *hazard, const Fault *fault)
{
	DefectKind kind = failure_defect(fault->failure);
	if (kind == DEFECT_UNPROVED && !fault->failure->by_test)
		return !hazard->flags;
	const Defect *defect = fault->verification && !fault->failure->by_test
				       ? verification_first_fault(fault->verification, kind, NULL)
				       : NULL;
	return defect && !hazard_names_defect(hazard, kind) &&
	       (hazard->defect || defect->level != LEVEL_ERROR);
}

GPtrArray *diagnosis_suspects(const Diagnosis *diagnosis, const Fault *fault)
{
	const Session *session = diagnosis->session;
	if (session->settings->blind || !session->facts)
		return g_ptr_array_new();
	GPtrArray *findings = findings_fitting(session->facts->findings, fault->failure);
	for (const Fault *earlier = fault->previous; earlier; earlier = earlier->previous)
		if (earlier->flaw) /* What was mended cannot be the cause again. */
			g_ptr_array_remove(findings, (gpointer)earlier->finding);

	/* Nor can flags that an earlier remedy has dropped, or a flaw that the plan mends. */
	for (guint i = findings->len; i-- > 0;) {
		const Finding *finding = findings->pdata[i];
		const char *mend = finding->hazard->mend;
		if (has_lost_its_flags(finding, fault->plan) ||
		    (mend && strings_contain(fault->plan->mends, mend)) ||
		    shows_otherwise(finding->hazard, fault))
			g_ptr_array_remove_index(findings, i);
	}
	return findings;
}

void diagnosis_name_fault(const Diagnosis *diagnosis, Fault *fault)
{
	g_autoptr(GPtrArray) findings = diagnosis_suspects(diagnosis, fault);
	fault->finding = NULL;
	for (guint i = 0; i < findings->len && !fault->finding && !fault->flaky; i++) {
		const Finding *finding = findings->pdata[i];
		bool agrees = !fault->flags->len == !finding->flags->len;
		for (guint f = 0; f < fault->flags->len; f++)
			agrees &= arguments_contain(finding->flags,
						    argument_as_given(fault->flags->pdata[f]));
		bool is_specific = fault->failure->kind == KIND_ERROR ||
				   (finding->hazard->defect &&
				    finding->hazard->defect == failure_defect(fault->failure));
		if (agrees && (finding->level > LEVEL_NOTE || is_specific))
			fault->finding = finding;
	}
}

static Verdict judge(void *context, const GPtrArray *batch)
{
	Prober *prober = context;
	g_autoptr(GPtrArray) trials = g_ptr_array_new();
	for (guint i = 0; i < batch->len; i++)
		g_ptr_array_add(trials, (gpointer)prober->trial_for(prober, batch->pdata[i]));
	const Trial *trial =
		scheduler_await(prober->diagnosis->scheduler, trials->pdata[0], trials);

	Verdict verdict = trial_verdict(trial, prober->fault->failure);
	if (verdict == VERDICT_SAME && trial->failure)
		fault_take_evidence(prober->fault, trial->failure);
	if (prober->experiments && verdict != VERDICT_UNJUDGED) {
		Experiment experiment = {g_array_copy(batch->pdata[0]), verdict, trial};
		g_array_append_val(prober->experiments, experiment);
	}
	return verdict;
}

void prober_init(Prober *prober, const Diagnosis *diagnosis, Fault *fault,
		 const Trial *(*trial_for)(const Prober *prober, const Items *items))
{
	*prober = (Prober){
		.oracle = {judge, prober, scheduler_width(diagnosis->scheduler), NULL, false},
		.diagnosis = diagnosis,
		.fault = fault,
		.trial_for = trial_for,
	};
}
