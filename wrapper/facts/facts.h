/* What the ELF, the DWARF and the profile say, once a child has parsed them. */
#pragma once

#include "facts/hazard.h"
#include "support/json.h"

/* Something about an input that a mend can cure. */
typedef struct {
	char *mend; /* Its id. */
	char *what, *cure;
	char *loss; /* NULL when the cure loses nothing. */
} Flaw;

/* Adds the Flaws of the inputs to a list. */
typedef void FlawFinder(const Inputs *inputs, GArray *flaws);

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
	unsigned machine, bolt_major;
	GArray *flaws;
	Arguments *demands; /* The user's demands and gates. */
	bool profile_is_unreadable;
	char *refusal; /* The limit that an input is past, or NULL. */
	char *gap;     /* Which parser died, or NULL. */
} Facts;

/* Facts whose parser dies are left out. Fails only when no child can be run. */
Facts *facts_gather(Supervisor *supervisor, const Command *command, const Program *bolt,
		    FlawFinder *find_flaws, GError **error);
/* With no finding, function or flaw. */
Facts *facts_new(void);
void facts_free(Facts *facts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Facts, facts_free)

/* Takes the names. Functions are added hottest first. */
void facts_add_function(Facts *facts, Function function);

/* The flaw that a mend cures, or NULL. `facts` may be NULL. */
const Flaw *facts_flaw(const Facts *facts, const char *mend);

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
