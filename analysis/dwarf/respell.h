/* A DWARF 5 line table in a form whose file numbers survive BOLT. Private to analysis/. */
#pragma once

#include "analysis/dwarf/lines.h"

/* .debug_line_str as it grows. BOLT needs it to be free of repeats. */
typedef struct {
	GByteArray *contents; /* Empty when the file has none: then names are stored in place. */
	GHashTable *offsets;
} LineStrings;

LineStrings line_strings_read(const DwarfSections *sections);
void line_strings_clear(LineStrings *strings);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LineStrings, line_strings_clear)

/* Every file keeps its number. False, with nothing added, when the table is damaged or its paths
 * use up the allowance. */
bool line_table_append_respelled(GByteArray *section, const LineStrings *strings,
				 const DwarfSections *sections, const DwarfUnit *unit,
				 const LineTable *table, uint64_t *allowance);
