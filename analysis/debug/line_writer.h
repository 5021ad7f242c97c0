/* Writes the line tables anew, with every row at its instruction's new address. */
#pragma once

#include "analysis/debug/translation.h"
#include "analysis/dwarf/lines.h"

/*
 * Writes .debug_line, and may add to .debug_line_str. Returns a table from each old table's offset
 * to its new one, both plus 1; or NULL when one cannot be read.
 */
GHashTable *line_tables_translate(const Translator *translator, const DwarfUnits *units,
				  NewSections *sections);

/* A table's rows in these routines alone, where they are. False when they cannot be written. */
bool line_program_of_routines(const DwarfLines *lines, const LineTable *table,
			      const GArray *routines, GByteArray *program);
