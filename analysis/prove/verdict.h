/* Whether a rewritten function does what it did. */
#pragma once

#include "analysis/code/flow.h"

typedef enum { PROOF_UNPROVED, PROOF_REFUTED, PROOF_PROVED } ProofState;

/* What a refutation is about. */
typedef enum {
	TOPIC_CODE,
	TOPIC_STACK,
	TOPIC_CALLED_FRAGMENT,
	TOPIC_EXCEPTIONS,
	TOPIC_HARDENING,
	TOPIC_TYPES,
	TOPIC_LINK,
	TOPIC_UNWINDING
} Topic;

/* A call whose exceptions the output lets pass, and that only its table is to blame for. */
typedef struct {
	Span call;
	uint64_t origin, return_address; /* In the input: the call, and the one with that table. */
	uint64_t landing_pad; /* That it should have; 0 if the input's table leaves it out, to end
				 the program. */
	bool is_likely;	      /* Else the table may have left it out because it cannot throw. */
} LostSite;

typedef struct {
	ProofState state;
	Topic topic;
	char *reason; /* NULL when it is proved. */
	Match place;

	/* Match: the stores, calls, branches and returns that correspond. The input's include those
	 * of functions that were inlined. */
	GArray *matches;
	GArray *promotions; /* Match: a target in the input, and the branch that tests for it. */
	GArray *lost_sites; /* The proof holds but for these. May be NULL. */
	/* Match: a jump of an inlined function to its fragment, and the call that it has become.
	 * All are listed, so that one repair can cure them. May be NULL. */
	GArray *called_fragments;
	GArray *parts;	/* The address of each other routine of the input that the walk entered; or
			   NULL. */
	GArray *pieces; /* For the map of addresses, if the prover was asked. */
	Flow flow;
	/* Where BOLT cannot tell an address from a number: the input's instructions that no path
	 * reaches, and that it may have dropped. Otherwise NULL. */
	GArray *unreached;
} Proof;
