/* What the two halves of the policy share. Private to repair/. */
#pragma once

#include "repair/effort.h"
#include "repair/proposer.h"
#include "repair/route.h"

typedef struct {
	Diagnosis *diagnosis;
	Effort effort;
	RescueObserver observer;
	GPtrArray *dead_ends;	/* Faults that nothing repaired, deepest first. */
	const Failure *refusal; /* It ends the search. */
	bool has_plan;
	bool may_undo_demands;
	bool has_spared_demands; /* A remedy was not tried, since it would undo one. */
} Policy;

/* Goes on from a route that has run to one that is verified, or NULL. */
Route *policy_secure(Policy *policy, Route *route);
/* The same, by the remedies that its faults name. NULL when those lead nowhere. */
Route *policy_secure_directly(Policy *policy, const Route *route);
/* The same for the route's plan as it is, after a failure that did not repeat. */
Route *policy_run_again(Policy *policy, const Route *route, Fault *flaky);

/* The verified route that loses least, of those that are worth the runs; or NULL. */
Route *policy_refine(Policy *policy, Route *route);

/* Runs that a hundredth of the gain is worth. The larger the input, the dearer a run. */
double policy_runs_per_percent(const Policy *policy);

/* Whether the run failed at one of the user's gates, or at what nothing can cure. */
bool policy_is_refused(const Policy *policy, const Trial *failed);

/* Asks one proposer. Leaves out what would skip every function, or undo a demand too soon. */
GArray *policy_proposals(Policy *policy, const Proposer *proposer, Occasion *occasion);

/* Whether the trial of a proposal has got past the fault. */
bool proposal_has_helped(const Proposal *proposal, const Trial *trial, const Fault *fault);
