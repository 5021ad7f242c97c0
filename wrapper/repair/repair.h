/* A verified plan, as the reports show it. */
#pragma once

#include "run/trial.h"

typedef struct {
	Strings *steps; /* Each change, in words. */
	Strings *removed, *added, *skipped;
	Strings *mends, *input_changes;		/* The ids, and what each does. */
	Strings *output_mends, *output_changes; /* The ids, and what was done. */
	Strings *arguments;			/* The whole command line. */
	Strings *flags; /* The same without the input, the output and the profile. */
	char *bolt;	/* NULL when it is the user's. */
	Loss loss;
	double gain_kept, work_kept; /* By -dyno-stats, and by work_share(). Each may be NAN. */
	bool tested;
} Repair;

Repair *repair_new(const Trial *verified, const Facts *facts, FullGain full_gain);
void repair_free(Repair *repair);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Repair, repair_free)
