/* How often the code of each side runs, by a profile of the input and the proofs' matches. */
#pragma once

#include "analysis/code/proof.h"

enum { CACHE_LINE = 64 };

typedef struct {
	uint64_t address;
	double runs; /* Of its hottest instruction. */
} HotLine;

typedef struct {
	double instructions, taken_branches;
	GArray *lines; /* HotLine, by address. */
} Traffic;

void traffic_clear(Traffic *traffic);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Traffic, traffic_clear)

typedef struct Flow Flow;

/* Both images must have a machine. */
Flow *flow_new(const Pairing *pairing);
void flow_free(Flow *flow);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Flow, flow_free)

/* A branch record, in the input's addresses. An end that is outside the file is 0. */
void flow_add(Flow *flow, Edge edge, uint64_t count);

/* Once, after all records. `proofs` has one for each of the pairing's functions. */
void flow_measure(Flow *flow, const Proof *proofs, Traffic *input, Traffic *output);
