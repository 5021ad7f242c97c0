/* A line table with other names for its files, and rows only for the functions that are left. */
#pragma once

#include "analysis/debug/translation.h"
#include "analysis/dwarf/lines.h"
#include "analysis/reduce/aliases.h"

/* Appends it to .debug_line. Its files keep their numbers. False when it cannot be written. */
bool line_table_reduce(const Image *image, const DwarfLines *lines, const LineTable *table,
		       Aliases *aliases, NewSections *sections);

/* Appends a string to .debug_str or .debug_line_str, and returns its offset. */
uint64_t debug_string_add(NewSections *sections, DebugSection section, const char *text);
