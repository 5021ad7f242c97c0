/* What the checks found in one output. */
#pragma once

#include "facts/hazard.h"

typedef struct {
	char *check; /* As the report names it. */
	char *kind;  /* Finer than that. Equal for the defects of one fault. */
	Level level;
	char *function;	  /* BOLT's raw name, or NULL. */
	uint64_t address; /* In the output, or 0. */
	char *message;
} Defect;

typedef struct {
	GArray *defects;
} Verification;

Verification *verification_new(void);
Verification *verification_ref(const Verification *verification);
void verification_unref(Verification *verification);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Verification, verification_unref)

/* Copies the texts. */
void verification_add(Verification *verification, const Defect *defect);

static inline const Defect *verification_defect(const Verification *verification, guint index)
{
	return &g_array_index(verification->defects, Defect, index);
}

/* The first defect of level error as a failure, or NULL. */
Failure *verification_failure(const Verification *verification);

#define VERIFICATION_VARIANT "a(ayayuaytay)"
GVariant *verification_to_variant(const Verification *verification);
Verification *verification_from_variant(GVariant *variant);
