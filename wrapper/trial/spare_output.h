/* The last output that a mend may cure, so that a plan which only adds the mend needs no run. */
#pragma once

#include "trial/invocation.h"

typedef struct {
	Invocation *invocation; /* NULL when there is none. */
	Plan *plan;
	const Program *bolt;
	int64_t gain;
	double seconds;
	unsigned uses;
} SpareOutput;

/* For a trial whose output has defects. Takes the invocation and its folder if they may serve. */
void spare_output_offer(SpareOutput *spare, const Trial *failed, Invocation **invocation);
/* NULL unless BOLT would write the same for this trial, which then gets that run's measures. */
Invocation *spare_output_take(SpareOutput *spare, Trial *trial);
void spare_output_clear(SpareOutput *spare);
