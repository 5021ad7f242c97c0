/* Whether an address of the output names what an address of the input did. For one thread. */
#pragma once

#include "analysis/code/pairing.h"

/* Data that BOLT gave a new address. */
typedef struct {
	uint64_t address, size;
	uint64_t new_address;
} MovedObject;

typedef struct {
	const Pairing *pairing;
	GArray *objects;  /* MovedObject, by the input's address. */
	GArray *markers;  /* Entry: the symbols that BOLT itself sets, such as __hot_start. */
	bool has_runtime; /* BOLT has linked in code of its own, which runs first and last. */
} Moves;

Moves *moves_new(const Pairing *pairing);
void moves_free(Moves *moves);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Moves, moves_free)

typedef enum {
	FATE_RIGHT,
	FATE_STALE, /* It is unchanged, and what it named has moved. */
	FATE_WRONG,
} Fate;

Fate moves_judge(const Moves *moves, uint64_t before, uint64_t after);

/* The new address of an entry or of data. Any other is given back. */
uint64_t moves_forward(const Moves *moves, uint64_t before);

/* Whether an address of the output is in what a function became, or at the end of that. */
bool moves_is_in_new_self(const Moves *moves, const FunctionPair *function, uint64_t after);

bool moves_is_in_runtime(const Moves *moves, uint64_t after);

static inline bool function_has_moved(const FunctionPair *function)
{
	return function && function->is_rewritten &&
	       function->routines[SIDE_INPUT]->address != function->routines[SIDE_OUTPUT]->address;
}
