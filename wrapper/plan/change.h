/* One difference from the user's command. It applies itself, prints itself and weighs its loss. */
#pragma once

#include "facts/facts.h"

typedef struct Plan Plan;
typedef struct Loss Loss;
typedef struct ChangeKind ChangeKind;

/* Immutable and reference-counted. A kind uses the fields that it needs. */
typedef struct {
	const ChangeKind *kind;
	const Argument *old_flag, *new_flag;
	Strings *names;
} Change;

struct ChangeKind {
	const char *id; /* Stable: the cache stores it. */
	/* False when the plan stays as it was. */
	bool (*apply)(const Change *change, Plan *plan);
	/* `facts` is NULL for a tool that has none. */
	char *(*describe)(const Change *change, const Facts *facts);
	void (*weigh)(const Change *change, const Facts *facts, Loss *loss);
};

extern const ChangeKind replaces_flag, respells_flag, adds_flag, skips_functions, mends_input,
	uses_bolt;

/* A list that owns its Changes. */
typedef GPtrArray Changes;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Changes, g_ptr_array_unref)

Changes *changes_new(void);
/* Takes the change. */
Changes *changes_of(Change *change);

Change *change_new(Change fields);
Change *change_ref(const Change *change);
void change_unref(Change *change);

/* `facts` may be NULL. */
bool flag_is_for_other_machine(const Argument *flag, const Facts *facts);

Change *change_dropping(const Argument *flag);
/* By a weaker setting. */
Change *change_replacing(const Command *command, const Argument *flag, const char *word);
/* By what this version of BOLT has for it; "" if that is nothing. */
Change *change_respelling(const Command *command, const Argument *flag, const char *word);
Change *change_adding(const Argument *flag);
Change *change_skipping(const Strings *functions);
Change *change_using_bolt(const char *name);
Change *change_mending(const char *mend);

/* For the same command line in another process. NULL when the variant does not fit the plan. */
#define CHANGE_VARIANT "(ayayayaay)"
GVariant *change_to_variant(const Change *change);
Change *change_from_variant(GVariant *variant, const Command *command, const Arguments *arguments);
