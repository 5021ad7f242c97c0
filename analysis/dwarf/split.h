/* The .dwo files that a binary's skeleton units name. */
#pragma once

#include <glib.h>

typedef struct {
	char *folder; /* Of the compilation; empty when the unit does not say. */
	char *name;   /* Relative to that, or absolute. */
} SplitUnit;

/* Of SplitUnit; empty when the debug info cannot be read. */
GArray *dwarf_split_units(const char *path);
