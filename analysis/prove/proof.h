/* Whether a rewritten function does what it did. */
#pragma once

#include "analysis/code/edges.h"
#include "analysis/code/pairing.h"
#include "analysis/code/reader.h"
#include "analysis/unwind/exceptions.h"

typedef enum { PROOF_PROVED, PROOF_UNPROVED, PROOF_REFUTED } ProofState;

/* What a refutation is about. */
typedef enum { TOPIC_CODE, TOPIC_STACK, TOPIC_EXCEPTIONS, TOPIC_HARDENING } Topic;

/* One instruction of each side. */
typedef struct {
	uint64_t addresses[SIDE_COUNT];
} Match;

typedef struct {
	ProofState state;
	Topic topic;
	char *reason; /* NULL when it is proved. */
	Match place;

	/* Of a proof: stores, calls, branches and returns that correspond; and where each side's
	 * jumps through tables lead. The input's include those of functions that were inlined. */
	GArray *matches;
	GArray *edges[SIDE_COUNT];
	GArray *promotions; /* Match: a target in the input, and the branch that tests for it. */
	/* Where BOLT cannot tell an address from a number: the input's instructions that no path
	 * reaches, and that it may have dropped. Otherwise NULL. */
	GArray *unreached;
} Proof;

void proof_clear(Proof *proof);

/* For one thread. The images must have a machine. */
typedef struct Prover Prover;

Prover *prover_new(const Pairing *pairing, const ExceptionTables *const tables[SIDE_COUNT],
		   CodeReader *const readers[SIDE_COUNT]);
void prover_free(Prover *prover);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Prover, prover_free)

Proof prover_prove(Prover *prover, const FunctionPair *function);
