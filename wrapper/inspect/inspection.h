/* What the rest of boltguard gets from a subject, once a child has gathered it. */
#pragma once

#include "inspect/hazard.h"
#include "support/json.h"

/* Changes to a private copy of an input. */
typedef enum { MEND_DECOMPRESS, MEND_PROFILE, MEND_COUNT } Mend;

typedef struct {
	Strings *names; /* The first is the one to print. */
	uint64_t samples;
	bool processed;
} Function;

typedef struct {
	json_t *facts;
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
} Inspection;

/* Facts whose parser dies are left out. Fails only when no child can be run. */
Inspection *inspection_run(Supervisor *supervisor, const Command *command, const Program *bolt,
			   GError **error);
void inspection_free(Inspection *inspection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Inspection, inspection_free)

/* Finds a function by any of its names. */
bool inspection_find(const Inspection *inspection, const char *name, guint *index);

static inline const Function *inspection_function(const Inspection *inspection, guint index)
{
	return inspection->functions->pdata[index];
}

static inline const char *inspection_name(const Inspection *inspection, guint index)
{
	return inspection_function(inspection, index)->names->pdata[0];
}
