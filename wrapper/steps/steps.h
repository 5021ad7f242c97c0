/* The tools that make a profile. Each runs the real one, and is invisible unless that goes wrong.
 */
#pragma once

#include "bolt/program.h"

typedef struct {
	const char *own_name; /* Our argv[0]. */
	const char *chosen_bolt;
	const Strings *words;
} StepCall;

/* Each gives the real tool's exit status, or fails if boltguard itself cannot work. */
typedef bool StepFunction(const StepCall *step, int *status, GError **error);
StepFunction step_merge, step_convert;
