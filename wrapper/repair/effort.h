/* How far a rescue goes, and who hears of its progress. */
#pragma once

#include "diagnose/diagnosis.h"

typedef enum {
	EFFORT_QUICK,	   /* Stop at the first verified plan. */
	EFFORT_THOROUGH,   /* Refine it. */
	EFFORT_EXHAUSTIVE, /* Find every cause, also those that the repair need not touch. */
} Effort;

/* Each callback may be NULL. */
typedef struct {
	void (*on_fault)(void *context, const Fault *fault, unsigned runs_left);
	void (*on_plan)(void *context, const Diagnosis *diagnosis, const Trial *verified,
			unsigned runs_left);
	void *context;
} RescueObserver;
