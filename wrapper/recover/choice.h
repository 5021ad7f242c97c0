/* The ways to break one cause: remove or weaken a flag, turn off a pass, skip functions. */
#pragma once

#include "recover/inquiry.h"
#include "recover/loss.h"

typedef struct {
	Inquiry *inquiry;
	Fault *fault;
	GPtrArray *candidates; /* Trials, which need not have run yet. */
} Choice;

/* Adds the candidates that are worth a run. On the way it searches the fault's functions. */
void choice_propose(Choice *choice);

/* Runs the candidates. Returns the one that loses least, also if it meets another fault; or NULL.
 */
const Trial *choice_best(const Choice *choice, bool verified_only);

Loss candidate_loss(const Inquiry *inquiry, const Trial *trial);
