/* Finds the functions that a fault needs, on trials with the flags of its cause alone. */
#pragma once

#include "recover/inquiry.h"

/* What the skipping of functions has to beat. */
typedef struct {
	/* Asked only once several functions are found. NAN when its gain does not bound a skip:
	 * unknown, or with an unmeasured loss. NULL when there is no other repair. */
	double (*gain)(void *context);
	void *context;
} Rival;

/* Sets `functions` and `more_functions`. Of a caller and a callee, the colder one is taken. */
void function_cause_find(const Inquiry *inquiry, Fault *fault, Rival rival);

/* Sets `function_sets` for the first `count` of the fault's functions. */
void function_sets_find(const Inquiry *inquiry, Fault *fault, guint count);
