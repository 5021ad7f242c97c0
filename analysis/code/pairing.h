/* Which function of the output each function of the input became, by their symbols. */
#pragma once

#include "analysis/elf/image.h"

typedef enum { SIDE_INPUT, SIDE_OUTPUT, SIDE_COUNT } Side;

typedef struct {
	const Routine *routines[SIDE_COUNT]; /* The output's is NULL when it has lost the symbol. */
	bool is_rewritten;		     /* BOLT emitted it anew, elsewhere or in its place. */
} FunctionPair;

/* The start of a function, or a further function symbol inside one. */
typedef struct {
	uint64_t addresses[SIDE_COUNT];
} Entry;

typedef struct {
	Image *images[SIDE_COUNT];
	GArray *functions; /* FunctionPair, one for each of the input's routines and in that order.
			    */
	GArray *entries;   /* By the input's address. Folded functions share the output's. */
	GArray *folds; /* Entry, likewise: functions that stay in place, and their twins' starts. */

	char *command_line;   /* As BOLT recorded it in the output, or "". */
	bool has_symbols;     /* Without them in the output, no function has a partner. */
	bool moves_functions; /* BOLT ran in relocation mode. */
	bool is_instrumented;

	GArray *moved; /* The entries by their addresses in the output. */
	AddressIndex entry_at[SIDE_COUNT];
} Pairing;

/* NULL when either file has no Image. */
Pairing *pairing_new(const ElfFile *input, const ElfFile *output);
void pairing_free(Pairing *pairing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pairing, pairing_free)

static inline const FunctionPair *pairing_function(const Pairing *pairing, guint index)
{
	return &g_array_index(pairing->functions, FunctionPair, index);
}

/* NULL when none is at that address. Of folded functions, the first. */
const Entry *pairing_entry(const Pairing *pairing, Side side, uint64_t address);

/* The function that holds an address, or NULL. In the output, also by a part that BOLT split off.
 */
const FunctionPair *pairing_function_at(const Pairing *pairing, Side side, uint64_t address);

/* Whether the output still has the input's bytes there, give or take patches: old code can run. */
bool pairing_keeps_old_code(const Pairing *pairing, uint64_t address);

/* Whether the recorded command line has this flag, and not with a value that turns it off. */
bool pairing_has_flag(const Pairing *pairing, const char *name);
