/* What a configuration gives up against the user's, and which of two gives up less. */
#pragma once

#include "trial/rig.h"
#include "trial/trial.h"

typedef struct {
	double gain; /* The fall in executed instructions and taken branches; NAN when unknown. */
	unsigned flag_changes;
	unsigned unmeasured; /* 2 for each flag gone, and 1 for each weakened, that the gain misses.
			      */
	unsigned skipped;
	double skipped_share; /* Of the profile's samples; NAN without a profile. */
	bool skips_everything;
	bool debug_info;
} Loss;

Loss loss_of(const Rig *rig, const Config *config, double gain);

/* Whether the flag changes nothing, or asks for a pass that this machine does not have. */
bool flag_is_worthless(const Rig *rig, const Argument *flag);

bool loss_is_less(const Loss *a, const Loss *b);
