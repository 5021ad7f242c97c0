/* The entries of a unit, with where each attribute is stored, and the addresses that they hold. */
#pragma once

#include "analysis/dwarf/units.h"
#include "analysis/elf/image.h"

typedef struct {
	const DwarfAttribute *attribute;
	DwarfValue value;
	const uint8_t *start, *end;
} StoredValue;

typedef struct {
	const uint8_t *start, *end;
	const Abbreviation *abbreviation;
	StoredValue values[MOST_ATTRIBUTES];
	/* Each is among `values`, or NULL. */
	const StoredValue *low, *high, *ranges, *views;
} DwarfEntry;

/* A unit with what its addresses and lists count from. That of a .dwo file has them from its
 * skeleton. */
typedef struct {
	const DwarfSections *sections;
	const DwarfUnit *unit;
	bool is_split;
	DwarfCursor addresses;	/* Its part of .debug_addr. */
	DwarfCursor old_ranges; /* What an offset into .debug_ranges counts from. */
	uint64_t base;
	uint64_t location_base, range_base;
} UnitView;

UnitView unit_view(const DwarfSections *sections, const DwarfUnit *unit);
UnitView unit_view_of_split(const DwarfSections *sections, const DwarfUnit *unit,
			    const UnitView *skeleton);

/* Skips the ends of children. False at the unit's end, and with a failed cursor at what is no
 * entry. */
bool dwarf_next_entry(const DwarfUnit *unit, DwarfCursor *cursor, DwarfEntry *entry);

/* NULL when it has none. */
const StoredValue *dwarf_value_named(const DwarfEntry *entry, uint32_t name);

bool dwarf_holds_location(uint32_t attribute);
bool dwarf_is_address(const StoredValue *stored);
bool dwarf_is_location_list(const DwarfUnit *unit, const StoredValue *stored);
bool dwarf_is_expression(const StoredValue *stored);

uint64_t dwarf_indexed_address(const UnitView *view, uint64_t index);
uint64_t dwarf_address(const UnitView *view, const StoredValue *stored);
/* Whether an address attribute follows a call, and does not start an instruction. */
bool dwarf_is_return_address(const DwarfEntry *entry, const StoredValue *stored);
/* Of an entry that has both `low` and `high`. */
Span dwarf_bounds(const UnitView *view, const DwarfEntry *entry);

typedef struct {
	Span range;
	DwarfCursor expression;
	bool is_default;
} ListEntry;

typedef struct {
	const UnitView *view;
	DwarfCursor cursor; /* Has failed if the list cannot be read. */
	uint64_t base;
	bool has_expressions;
} DwarfList;

/* Of locations, unless the attribute is DW_AT_ranges. */
DwarfList dwarf_list(const UnitView *view, const StoredValue *stored);
bool dwarf_list_next(DwarfList *list, ListEntry *entry);
/* The size of a unit's table of offsets. */
uint64_t dwarf_list_count(const UnitView *view, bool of_locations);
