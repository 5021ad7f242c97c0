/* The .dwo files that a binary's skeleton units name. */
#pragma once

#include "analysis/dwarf/units.h"

typedef struct {
	char *folder; /* Of the compilation; empty when the unit does not say. */
	char *name;   /* Relative to that, or absolute. */
} SplitUnit;

/* Of SplitUnit; empty when the debug info cannot be read. */
GArray *dwarf_split_units(const char *path);

typedef struct {
	DwarfSections *sections;
	DwarfUnits *units;
	const DwarfUnit *unit; /* The skeleton's. */
} SplitFile;

/* Where a debugger looks first, if the file is there; else from the current folder. */
char *split_file_path(const DwarfUnit *skeleton);
/* NULL when it is missing, or is not the skeleton's. */
SplitFile *split_file_open(const DwarfUnit *skeleton);
void split_file_free(SplitFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SplitFile, split_file_free)
