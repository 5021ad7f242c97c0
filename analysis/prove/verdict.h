/* Whether a rewritten function does what it did. */
#pragma once

#include "analysis/code/flow.h"

typedef enum { PROOF_UNPROVED, PROOF_REFUTED, PROOF_PROVED } ProofState;

/* What a refutation is about. */
typedef enum {
	TOPIC_CODE,
	TOPIC_STACK,
	TOPIC_EXCEPTIONS,
	TOPIC_HARDENING,
	TOPIC_TYPES,
	TOPIC_LINK,
	TOPIC_UNWINDING
} Topic;

/* A call that the input's exception table leaves out, so that a throw ends the program. */
typedef struct {
	Span call;			 /* In the output, which lets it pass. */
	uint64_t origin, return_address; /* In the input: the call, and the one with that table. */
	bool is_likely; /* Else the table may have left it out because it cannot throw. */
} LostTermination;

typedef struct {
	ProofState state;
	Topic topic;
	char *reason; /* NULL when it is proved. */
	Match place;

	/* Match: the stores, calls, branches and returns that correspond. The input's include those
	 * of functions that were inlined. */
	GArray *matches;
	GArray *promotions; /* Match: a target in the input, and the branch that tests for it. */
	GArray *lost_terminations; /* The proof holds but for these. May be NULL. */
	Flow flow;
	/* Where BOLT cannot tell an address from a number: the input's instructions that no path
	 * reaches, and that it may have dropped. Otherwise NULL. */
	GArray *unreached;
} Proof;
