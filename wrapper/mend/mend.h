/* Edits of a private copy of an input. A new one is a file and a row in mend.c. */
#pragma once

#include "analysis/elf/edit.h"
#include "facts/facts.h"

typedef enum { TARGET_BINARY, TARGET_PROFILE } MendTarget;

typedef struct {
	const char *id;	     /* Stable: reports and the cache store it. */
	const char *subject; /* "line tables" */
	MendTarget target;
	const char *flag; /* The flaw matters only under this flag; or NULL. */

	/* Both run in a child. The first fills in the texts when the inputs have the flaw. */
	bool (*find)(const Inputs *inputs, Flaw *flaw);
	/* An error of G_FILE_ERROR is the disk's; any other says that the input is past mending.
	 * NULL for a mend that needs no copy. */
	bool (*write)(const char *source, const char *copy, GError **error);

	bool needs_hazard; /* Most inputs have the flaw, so it is no suspect by itself. */

	/* In a child, before any run: whether BOLT is sure to go wrong on this binary. May be NULL.
	 */
	bool (*is_certain)(const ElfFile *binary, const char *path);
	bool may_hide_crash;   /* Which a bundle is to show. */
	bool prevents_failure; /* What is then sure is a failure, and not only a warning. */

	/* In a child, before the checks: takes out of the output what only served BOLT. May be
	 * NULL. */
	void (*undo)(const ElfFile *input, ElfEdit *output);
} Mend;

extern const Mend decompression_mend, line_tables_mend, profile_mend, profile_keys_mend,
	cold_parent_mend, relaxed_loads_mend, notrack_mend, resolvers_mend,
	withheld_debug_info_mend;

/* For a `write` that is an edit, which returns whether it could be made. */
bool mend_write_edited(const char *source, const char *copy, bool (*change)(ElfEdit *edit),
		       GError **error);

/* NULL for an id that this release does not have. */
const Mend *mend_named(const char *id);

/* In a child. Adds the ids of the mends that the command is certain to need. */
void mends_find_certain(const Command *command, const ElfFile *binary, Strings *ids);

/* For facts_gather(). */
FlawFinder mends_find_flaws;

/* Whether BOLT runs without -update-debug-sections, and yet the output is to have debug info. */
bool mends_withhold_debug_info(const Strings *ids);

bool mends_need_undoing(const Strings *ids);
/* In a child. Writes the output to `path`; a file that cannot be edited is copied. */
bool mends_undo(const Strings *ids, const char *input, const char *output, const char *path,
		GError **error);
