/* What a bundle holds of one fault. */
#pragma once

#include "diagnose/diagnosis.h"
#include "reduce/drafts.h"

typedef struct {
	Plan *plan;	  /* It has no mends: the files have had those that the fault needs. */
	Candidate *given; /* A NULL file is the user's own. */
	GArray *culprits; /* Addresses. */
	bool is_reduced;

	Failure *failure;  /* As these files show it. */
	char *defect;	   /* Of a bad output, in a few lines; or NULL. */
	Strings *versions; /* A line for each other BOLT that was tried. */
	char *listing;	   /* Or NULL. */
	Remains remains;   /* Empty unless it is reduced. */
} Reproducer;

/* With the inputs whole. `functions` are those that the fault needs. */
Reproducer *reproducer_new(const Session *session, const Fault *fault, const Plan *plan,
			   const Strings *functions);
void reproducer_free(Reproducer *reproducer);

/* Takes the failure, its log and its defect from a trial. `defect` may be NULL. */
void reproducer_take_evidence(Reproducer *reproducer, const Failure *failure, const Defect *defect);

/* Fills in the listing and the remains. For a bad output it runs BOLT once more. */
void reproducer_describe(Reproducer *reproducer, const Diagnosis *diagnosis);
