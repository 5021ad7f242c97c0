/* Finds the functions that a fault needs, on trials with the flags of its cause alone. */
#pragma once

#include "diagnose/diagnosis.h"

typedef struct {
	unsigned runs;		/* That the answer is worth. */
	unsigned most_culprits; /* Past this many, another repair is better. */
	bool is_exhaustive;	/* Look beyond the suspects of a known fault, too. */
	bool wants_any;		/* One culprit will do, however many there are. */
} FunctionQuest;

/*
 * Sets `functions` and `more_functions`, or `crowd`. Of a caller and a callee, the colder one is
 * taken. Returns the runs that it costs by the book, which no guess changes.
 */
unsigned function_cause_find(const Diagnosis *diagnosis, Fault *fault, FunctionQuest quest);

/* Sets `function_sets` for the first `count` of the fault's functions. */
void function_sets_find(const Diagnosis *diagnosis, Fault *fault, guint count);
