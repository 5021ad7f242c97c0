/* Writes some of the entries of some units as new debug sections. */
#pragma once

#include "analysis/debug/translation.h"
#include "analysis/dwarf/lines.h"
#include "analysis/reduce/aliases.h"

typedef struct {
	char *folder, *name;
} SplitName;

typedef struct {
	const Image *image;
	const DwarfUnits *units;
	GPtrArray *kept_units;
	GHashTable *kept_entries; /* By entry_key(). With each one, its parent must be here. */
	Aliases *aliases;
	GHashTable *split_names; /* From a DwarfUnit to the SplitName that replaces its own. */
} DebugSubset;

static inline gpointer entry_key(uint64_t offset)
{
	return GSIZE_TO_POINTER(offset + 1);
}

static inline uint64_t entry_offset(const DwarfUnit *unit, const DwarfEntry *entry)
{
	return unit->offset + (uint64_t)(entry->start - unit->start);
}

/* Steps to the next entry, and counts the ends of children that it passes off `depth`. */
bool next_entry_at_depth(const DwarfUnit *unit, DwarfCursor *cursor, DwarfEntry *entry,
			 guint *depth);

bool debug_subset_write(const DebugSubset *subset, NewSections *sections);
