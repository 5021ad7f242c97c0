/* One failure and what experiments have shown about its cause. Reference-counted. */
#pragma once

#include "run/trial.h"

typedef struct {
	Items *present; /* Indices into the fault's `suspects`. */
	Verdict verdict;
	const Trial *trial;
} Experiment;

typedef struct Fault Fault;

struct Fault {
	Fault *previous; /* The fault whose repair uncovered this one. */
	Failure *failure;
	Verification *verification; /* Of the output that failed, or NULL. */
	bool has_exact_stack;	    /* From a trial, with whole offsets. */
	double seconds;		    /* That the failing run took. */
	Plan *plan;		    /* With which it was met. */

	Arguments *flags;
	bool minimal;	  /* No flag can be left out of `flags`. */
	bool confirmed;	  /* It came again with those flags alone. */
	bool flaky;	  /* It did not repeat, so nothing is blamed. */
	bool is_directed; /* Its remedy came without a search. */
	bool induced;	  /* Only a repair that was tried brought it about. */
	Strings *default_passes;
	const Flaw *flaw;	/* What a mend cures, or NULL. */
	const Finding *finding; /* The known fault that it agrees with, or NULL. */

	Strings *functions;    /* Skipping these cures it... */
	bool more_functions;   /* ...unless the search stopped before it had all. */
	unsigned crowd;	       /* It needs at least this many, which were not searched for; or 0. */
	Strings *crowd_class;  /* The known suspects among which they are. */
	bool needs_skip_lists; /* -funcs does not keep it away from a function; -skip-funcs does. */
	const Argument
		*no_scan; /* Unless NULL, BOLT fails even on a skipped function without it. */
	GPtrArray *function_sets; /* Of Strings: each fails with no other function processed. */

	Arguments *suspects;
	GArray *experiments;
	Plan *shortest; /* The least that still fails, or NULL. */
	bool accepted;	/* By the baseline. */
};

Fault *fault_new(const Failure *failure, const Plan *plan, Fault *previous);
Fault *fault_ref(Fault *fault);
void fault_unref(Fault *fault);

/* Takes a stack or a place that another run of the same failure shows better. */
void fault_take_evidence(Fault *fault, const Failure *same);

/* Its plan with the flags of the cause alone. */
Plan *fault_cause_plan(const Fault *fault);

/* -update-debug-sections if the cause has it, or NULL. */
const Argument *fault_debug_flag(const Fault *fault);

/* The flags as the user spelled them, in the user's order. */
Strings *fault_flag_texts(const Fault *fault);

/* A list that holds references. */
GPtrArray *faults_new(void);
/* Adds a fault to a list, or only its functions to one with the same cause. */
void faults_merge(GPtrArray *faults, Fault *fault);
/* Merges a fault and those before it, first to last. */
void faults_merge_path(GPtrArray *faults, Fault *last);
