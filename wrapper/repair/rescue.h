/*
 * The policy. A verified plan comes first: the coarsest remedy of each fault in turn. Then the
 * remedies are refined, the greatest stake first, for as many runs as each stake is worth.
 */
#pragma once

#include "repair/effort.h"

typedef struct {
	const Trial *trial;	/* The verified candidate; NULL when there is none. */
	GPtrArray *faults;	/* Those that it repairs, else those that stood in the way. */
	const Failure *refusal; /* Of the command itself, which an earlier fault had hidden. */
} Rescue;

/* The plan may lack debug info or undo a demand, if nothing else passes. */
Rescue rescue_search(Diagnosis *diagnosis, const Trial *failed, Effort effort,
		     RescueObserver observer);
void rescue_clear(Rescue *rescue);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rescue, rescue_clear)
