/* A DWARF 5 line table in a form whose file numbers survive BOLT. Private to analysis/. */
#pragma once

#include "analysis/dwarf_lines.h"

/* Every file keeps its number. False, with nothing added, when the table is damaged or its paths
 * use up the allowance. */
bool line_table_append_respelled(GByteArray *section, const DwarfSections *sections,
				 const DwarfUnit *unit, const LineTable *table,
				 uint64_t *allowance);
