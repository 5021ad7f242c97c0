#include "diagnose/mended.h"

#include "diagnose/flag_cause.h"

enum { RUNS_TO_ATTRIBUTE = 30 };

/* One for each kind of error, whichever trial has shown it first. */
static Fault *fault_for(Diagnosis *diagnosis, const Trial *trial, Failure *failure, Fault *previous)
{
	for (guint i = 0; i < diagnosis->faults->len; i++) {
		Fault *known = diagnosis->faults->pdata[i];
		if (known->failure->is_mended && failure_is_same(known->failure, failure))
			return known;
	}
	Trial seen = *trial;
	seen.failure = failure;
	Fault *fault = diagnosis_add_fault(diagnosis, &seen, previous);
	fault->is_directed = true;
	return fault;
}

void mended_faults_prefetch(Diagnosis *diagnosis, const Trial *trial, Fault *previous)
{
	g_autoptr(GPtrArray) errors = trial_mended_errors(trial);
	for (guint i = 0; i < errors->len; i++)
		flag_cause_prefetch(diagnosis,
				    fault_for(diagnosis, trial, errors->pdata[i], previous));
}

void mended_faults_list(Diagnosis *diagnosis, const Trial *verified, GPtrArray *faults)
{
	g_autoptr(GPtrArray) errors = trial_mended_errors(verified);
	for (guint i = 0; i < errors->len; i++)
		faults_merge(faults, fault_for(diagnosis, verified, errors->pdata[i], NULL));
}

void mended_faults_attribute(Diagnosis *diagnosis, const Trial *verified, GPtrArray *faults)
{
	g_autoptr(GPtrArray) errors = trial_mended_errors(verified);
	for (guint i = 0; i < errors->len; i++) {
		scheduler_allow_runs(diagnosis->scheduler, RUNS_TO_ATTRIBUTE);
		flag_cause_attribute(diagnosis,
				     fault_for(diagnosis, verified, errors->pdata[i], NULL));
	}
	mended_faults_list(diagnosis, verified, faults);
}
