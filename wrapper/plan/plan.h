/* One way to run BOLT: the user's command and a list of changes. Immutable, reference-counted. */
#pragma once

#include "plan/change.h"

struct Plan {
	const Command *command;
	Changes *changes;

	/* What the changes come to. */
	Arguments *arguments;
	Strings *skipped; /* Functions, in addition to the user's own selection. */
	Strings *mends;	  /* Ids, in the order in which they are applied. */
	const char *bolt; /* The name of the one that runs in place of the user's, or NULL. */
};

/* The user's command as it is. */
Plan *plan_new(const Command *command);
Plan *plan_ref(const Plan *plan);
void plan_unref(Plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_unref)

Plan *plan_with(const Plan *plan, const Changes *changes);
/* Takes the change. */
Plan *plan_with_one(const Plan *plan, Change *change);
/* Keeps, of the searchable flags, only these. */
Plan *plan_keeping(const Plan *plan, const Arguments *flags);
/* Without the changes of one kind. */
Plan *plan_without(const Plan *plan, const ChangeKind *kind);

Arguments *plan_searchable(const Plan *plan);
/* The user's flags that it lacks, and its flags that the user did not give. */
Arguments *plan_removed(const Plan *plan);
Arguments *plan_added(const Plan *plan);

/*
 * The arguments as bare BOLT takes them, with the skipped functions spelled out. BOLT refuses
 * -skip-funcs beside -funcs, so a user's -funcs becomes a shorter list, from `facts`.
 */
Arguments *plan_spell(const Plan *plan, const Facts *facts);

/* For the same command line in another process. NULL when the variant does not fit it. */
#define PLAN_VARIANT "a" CHANGE_VARIANT
GVariant *plan_to_variant(const Plan *plan);
Plan *plan_from_variant(GVariant *variant, const Command *command);
