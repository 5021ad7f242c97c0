/* The tables that lead from an address to a unit: .debug_aranges, and the address area of
 * .gdb_index. */
#pragma once

#include "analysis/debug/translation.h"

typedef struct {
	uint64_t address, size;
	uint64_t unit; /* Its offset. */
} IndexedRange;

/* The IndexedRanges of either section, in its order. NULL when it cannot be read. */
GArray *index_read(const DwarfSections *sections, DebugSection section);

/* Both, where the input has them. False when one cannot be read. */
bool indexes_translate(const Translator *translator, NewSections *sections);
