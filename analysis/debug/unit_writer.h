/* Gives one unit's entries their new addresses. */
#pragma once

#include "analysis/debug/lists.h"

/*
 * `writer` has its first five fields. Before DWARF 5, a split unit's ranges count from 0 in the
 * main file. False when something cannot be read or does not fit.
 */
bool unit_translate(ListWriter *writer);

/* Sets an attribute of the root in the new contents, if it has it. That must come before
 * unit_translate(). */
bool root_store(NewSections *sections, const DwarfUnit *unit, uint32_t name, uint64_t number);
