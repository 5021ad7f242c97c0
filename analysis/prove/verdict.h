/* Whether a rewritten function does what it did. */
#pragma once

#include "analysis/code/flow.h"

typedef enum { PROOF_UNPROVED, PROOF_REFUTED, PROOF_PROVED } ProofState;

/* What a refutation is about. */
typedef enum { TOPIC_CODE, TOPIC_STACK, TOPIC_EXCEPTIONS, TOPIC_HARDENING } Topic;

typedef struct {
	ProofState state;
	Topic topic;
	char *reason; /* NULL when it is proved. */
	Match place;

	/* Match: the stores, calls, branches and returns that correspond. The input's include those
	 * of functions that were inlined. */
	GArray *matches;
	GArray *promotions; /* Match: a target in the input, and the branch that tests for it. */
	Flow flow;
	/* Where BOLT cannot tell an address from a number: the input's instructions that no path
	 * reaches, and that it may have dropped. Otherwise NULL. */
	GArray *unreached;
} Proof;
