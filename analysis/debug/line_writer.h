/* Writes the line tables anew, with every row at its instruction's new address. */
#pragma once

#include "analysis/debug/translation.h"

/*
 * Writes .debug_line, and may add to .debug_line_str. Returns a table from each old table's offset
 * to its new one, both plus 1; or NULL when one cannot be read.
 */
GHashTable *line_tables_translate(const Translator *translator, const DwarfUnits *units,
				  NewSections *sections);
