/* Edits of an output, which need no further run of BOLT. A new one is a file and a row in output.c.
 */
#pragma once

#include "support/text.h"

typedef struct {
	const char *input;  /* The user's binary. */
	const char *output; /* Private. A mend changes it wholly or not at all. */
	bool is_strict;	    /* Warnings are faults too. */
	unsigned threads;
} MendedOutput;

typedef struct {
	const char *id;		  /* Stable: reports and the cache store it. */
	const char *cure;	  /* "rewrite the unwind rules" */
	const char *const *kinds; /* Of the defects that it cures. Ends with NULL. */

	/* In the verifying child. Returns what it did, or NULL if nothing. Fails only when the disk
	 * does: the checks that follow judge the rest. */
	char *(*apply)(const MendedOutput *files, GError **error);
} OutputMend;

extern const OutputMend debug_constants_mend, unwind_mend, end_symbol_mend, plt_order_mend,
	program_headers_mend;

/* Each is NULL when there is none. */
const OutputMend *output_mend_named(const char *id);
const OutputMend *output_mend_for(const char *defect_kind);

/* Applies those that `ids` names, in the table's order, and adds to `done` what each did. */
bool output_mends_apply(const Strings *ids, const MendedOutput *files, Strings *done,
			GError **error);
