/* Whether smaller inputs still show a fault, and nothing else. */
#pragma once

#include "diagnose/diagnosis.h"
#include "reduce/drafts.h"

typedef struct {
	const Diagnosis *diagnosis;
	const Fault *fault;
	const Trial *whole;  /* The failure on the user's files. */
	GPtrArray *bolts;    /* All that are installed. */
	GPtrArray *controls; /* Those of them that pass on the user's files. */
} Judge;

/*
 * Runs the plan on the user's files, with each installed BOLT, and adds a line about each other one
 * to `versions`. False when the fault does not show.
 */
bool judge_init(Judge *judge, const Diagnosis *diagnosis, const Fault *fault, const Plan *plan,
		const ReducedFiles *files, Strings *versions);
/* Also ends the trials that are under way. */
void judge_clear(Judge *judge);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Judge, judge_clear)

/* Of the user's BOLT. Nothing is started. */
const Trial *judge_trial(const Judge *judge, const Plan *plan, const ReducedFiles *files);

/* `likely` is as for scheduler_await(). */
Verdict judge_verdict(const Judge *judge, const Plan *plan, const ReducedFiles *files,
		      const GPtrArray *likely);

/* VERDICT_SAME if each control still passes. */
Verdict judge_controls(const Judge *judge, const Plan *plan, const ReducedFiles *files);

/* Of the fault's kind, at a place where the user's files have one. NULL when there is none. */
const Defect *judge_defect(const Judge *judge, const Trial *trial);
