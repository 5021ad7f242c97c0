/* What the checks found in one output. */
#pragma once

#include "analysis/code/correction.h"
#include "analysis/footprint/footprint.h"
#include "analysis/verify/kind.h"
#include "support/text.h"

typedef enum { VERIFY_CODE, VERIFY_BASIC, VERIFY_STRICT } VerifyLevel;

/* What a mend writes, and what a check reads. */
typedef enum {
	PART_CODE = 1 << 0, /* With the data. */
	PART_HEADERS = 1 << 1,
	PART_DYNAMIC = 1 << 2, /* The loader's symbols and relocations. */
	PART_UNWIND = 1 << 3,
	PART_DEBUG_INFO = 1 << 4,
	ALL_PARTS = (1 << 5) - 1,
} Parts;

/* A text that does not apply is NULL. */
typedef struct {
	DefectKind kind;
	Level level;
	char *function;	  /* BOLT's raw name. Skipping it is the likeliest cure. */
	uint64_t address; /* In the output, or 0. */
	char *message;	  /* "function+0x12: what is wrong" */

	uint64_t input_address; /* Or 0. */
	char *before, *after;	/* The input's and the output's instruction or rule. */
	char *source;		/* "file.c:12" */
	unsigned rests_on;	/* The Parts that its check read. */
	bool is_corrected;	/* The verification has Corrections for it. */
} Defect;

typedef struct {
	char *function, *reason;
} Unproved;

typedef struct {
	VerifyLevel level;
	GArray *defects; /* Errors first; then by check and by address. */
	GArray *unproved;
	GArray *corrections;
	bool accepts_unproved;
	Strings *mends, *deeds; /* The id of each mend that came first, and what it did. */
	unsigned rewritten, proved, refuted; /* Functions. */
	Footprints footprints;
} Verification;

/* In place of an unproved function's name, where none can be told from another. */
#define EVERY_FUNCTION "*"

const char *verify_level_id(VerifyLevel level);

Verification *verification_new(VerifyLevel level);
Verification *verification_ref(const Verification *verification);
void verification_unref(Verification *verification);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Verification, verification_unref)

/* Each copies the texts. */
void verification_add(Verification *verification, const Defect *defect);
void verification_add_unproved(Verification *verification, const char *function,
			       const char *reason);
/* Only the counts of functions, and the unproved ones. */
void verification_add_proofs(Verification *verification, const Verification *more);
void verification_merge(Verification *verification, const Verification *more);

static inline Defect *verification_defect(const Verification *verification, guint index)
{
	return &g_array_index(verification->defects, Defect, index);
}

/* Those that are bytes, or all others; by address. */
GArray *verification_corrections(const Verification *verification, bool are_bytes);

bool defect_is_fault(const Defect *defect, VerifyLevel level);

unsigned verification_count(const Verification *verification, Level level);

/* Why nothing at all could be proved, or NULL. */
const char *verification_obstacle(const Verification *verification);
/* Of one kind. */
bool verification_has(const Verification *verification, DefectKind kind, Level level);

/* The first fault of a kind that is in one of the functions, or NULL. DEFECT_NONE and NULL stand
 * for any.
 */
const Defect *verification_first_fault(const Verification *verification, DefectKind kind,
				       const Strings *functions);

/* Whether each fault of a kind is in a function. */
bool verification_is_local(const Verification *verification, DefectKind kind);

/* Of the first fault, or DEFECT_NONE. With a `sought` kind, that or DEFECT_NONE. */
DefectKind verification_fault(const Verification *verification, DefectKind sought);

/* The functions of the faults of one kind, or of all for DEFECT_NONE. */
Strings *verification_functions(const Verification *verification, DefectKind kind);

#define VERIFICATION_VARIANT "(ua(uuaytaytayayayub)a(ayay)uuubaayaay(tttttt)(tttttt)a(tttuu))"
GVariant *verification_to_variant(const Verification *verification);
Verification *verification_from_variant(GVariant *variant);
