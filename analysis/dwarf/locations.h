/* Audits location expressions, and lists of locations and ranges. */
#pragma once

#include "analysis/dwarf/walk.h"

void walk_expression(DwarfWalk *walk, DwarfCursor expression);
/* The number is an offset or an index. */
void walk_location_list(DwarfWalk *walk, ValueClass class, uint64_t number);
void walk_range_list(DwarfWalk *walk, ValueClass class, uint64_t number);

/* Each operand that is an address of 8 bytes. */
void dwarf_visit_addresses(DwarfCursor expression, DwarfFormat format,
			   void (*visit)(const uint8_t *operand, void *data), void *data);

/* Whether an operand is the offset of an entry, or cannot be read. */
bool dwarf_expression_names_entry(DwarfCursor expression, DwarfFormat format);
