/* An entry whose code is no longer in one piece needs DW_AT_ranges, in the bytes that it had. */
#pragma once

#include "analysis/debug/translation.h"

/*
 * Writes the entry with `ranges`, an offset, in place of DW_AT_high_pc. What that frees becomes a
 * blank DW_AT_description. DW_AT_low_pc stays if `may_keep_low`
 * and there is room. False if it cannot be done.
 */
bool entry_give_ranges(NewSections *sections, const DwarfUnit *unit, const DwarfEntry *entry,
		       uint64_t ranges, bool may_keep_low);
/* Whether entry_give_ranges() leaves a root entry its DW_AT_low_pc. */
bool root_keeps_low(const DwarfUnit *unit, const DwarfEntry *root);

/* Appends the tables that have changed, and leads their units to them. */
void abbreviations_finish(NewSections *sections, const DwarfUnits *units);
