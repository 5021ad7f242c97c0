/* What the ELF, the DWARF and the profile say, once a child has parsed them. */
#pragma once

#include "facts/hazard.h"
#include "support/json.h"

/* Changes to a private copy of an input. */
typedef enum { MEND_DECOMPRESS, MEND_PROFILE, MEND_COUNT } Mend;

typedef struct {
	Strings *names; /* The first is the one to print. */
	uint64_t samples;
	bool processed;
} Function;

typedef struct {
	json_t *json;
	GPtrArray *findings;
	GPtrArray *functions; /* Those that the user's selection lets through, hottest first. */
	GHashTable *indices;
	unsigned machine;
	char *flaws[MEND_COUNT]; /* What is wrong with the input; NULL when there is nothing to
				    mend. */
	char *mends[MEND_COUNT]; /* What the mend does. */
	bool profile_is_unreadable;
	char *refusal; /* The limit that an input is past, or NULL. */
	char *gap;     /* Which parser died, or NULL. */
} Facts;

/* Facts whose parser dies are left out. Fails only when no child can be run. */
Facts *facts_gather(Supervisor *supervisor, const Command *command, const Program *bolt,
		    GError **error);
void facts_free(Facts *facts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Facts, facts_free)

/* Finds a function by any of its names. */
bool facts_find(const Facts *facts, const char *name, guint *index);

static inline const Function *facts_function(const Facts *facts, guint index)
{
	return facts->functions->pdata[index];
}

static inline const char *facts_name(const Facts *facts, guint index)
{
	return facts_function(facts, index)->names->pdata[0];
}
