/* The units of a file's debug info: their headers, abbreviations and root entries. */
#pragma once

#include "analysis/dwarf/forms.h"
#include "analysis/dwarf/sections.h"

#define DWARF_NO_OFFSET UINT64_MAX

/* Some forms take no bytes, so without a limit one byte of entries could cost any time. */
enum { MOST_ATTRIBUTES = 128 };

typedef struct {
	uint32_t name, form;
	uint64_t constant; /* Of DW_FORM_implicit_const. */
	DwarfForm plain;   /* From dwarf_plain_form(), so that most values are read at once. */
} DwarfAttribute;

typedef struct {
	uint64_t code;
	guint first, count; /* Among the table's attributes. */
	bool has_children;
	uint32_t tag;
} Abbreviation;

typedef struct {
	GArray *abbreviations; /* By code. */
	GArray *attributes;
} AbbreviationTable;

typedef struct {
	/* Offsets in .debug_types count on from the end of .debug_info. */
	uint64_t offset, size;
	const uint8_t *start;
	DwarfCursor entries;
	DwarfFormat format;
	bool is_type_unit;
	const AbbreviationTable *table; /* NULL when the header or the root entry is unreadable. */

	const char *name;	/* Or "". */
	const char *folder;	/* Of the compilation, or "". */
	const char *split_name; /* Of its .dwo file; NULL unless it is a skeleton. */
	uint64_t split_id;	/* That a skeleton shares with its split unit. */

	/* Each may be DWARF_NO_OFFSET. */
	uint64_t line_table, string_base, address_base, location_base, range_base;
	const uint8_t *line_table_at; /* Where that offset is stored; NULL if in an odd size. */
	DwarfCursor string_offsets;   /* From the base on. */
	uint64_t declared_strings;    /* As the header before the base says, which only some readers
					 heed. */
} DwarfUnit;

typedef struct {
	const DwarfSections *sections;
	GArray *units;
	GHashTable *tables;
} DwarfUnits;

/* Never NULL. The sections must outlast it. */
DwarfUnits *dwarf_units_read(const DwarfSections *sections);
void dwarf_units_free(DwarfUnits *units);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DwarfUnits, dwarf_units_free)

static inline const DwarfUnit *dwarf_unit(const DwarfUnits *units, guint index)
{
	return &g_array_index(units->units, DwarfUnit, index);
}

/* NULL when the table has no such code. */
const Abbreviation *dwarf_abbreviation(const AbbreviationTable *table, uint64_t code);

static inline const DwarfAttribute *dwarf_attribute(const AbbreviationTable *table,
						    const Abbreviation *abbreviation, guint index)
{
	return &g_array_index(table->attributes, DwarfAttribute, abbreviation->first + index);
}

static inline DwarfValue dwarf_read_attribute(DwarfCursor *cursor, const DwarfUnit *unit,
					      const DwarfAttribute *attribute)
{
	if (attribute->plain.storage)
		return (DwarfValue){attribute->plain.class,
				    dwarf_fixed(cursor, attribute->plain.storage), NULL};
	if (attribute->form == DW_FORM_implicit_const)
		return (DwarfValue){VALUE_CONSTANT, attribute->constant, NULL};
	/* With copies, so that the caller's cursor and value can stay in registers. */
	DwarfCursor rest = *cursor;
	DwarfValue value = dwarf_read_value(&rest, attribute->form, unit->format);
	cursor->at = rest.at;
	cursor->has_failed = rest.has_failed;
	return (DwarfValue){value.class, value.number, value.bytes};
}

/* NULL when the value is no string, or names none. */
static inline const char *dwarf_string(const DwarfSections *sections, const DwarfUnit *unit,
				       DwarfValue value)
{
	switch (value.class) {
	case VALUE_STRING:
		return (const char *)value.bytes;
	case VALUE_STRING_OFFSET:
		return dwarf_string_at(sections, DEBUG_STR, value.number);
	case VALUE_LINE_STRING_OFFSET:
		return dwarf_string_at(sections, DEBUG_LINE_STR, value.number);
	case VALUE_STRING_INDEX: {
		unsigned size = unit->format.offset_size;
		DwarfCursor slot =
			dwarf_from(unit->string_offsets, MIN(value.number, UINT32_MAX) * size);
		uint64_t offset = dwarf_fixed(&slot, size);
		return slot.has_failed ? NULL : dwarf_string_at(sections, DEBUG_STR, offset);
	}
	default:
		return NULL;
	}
}
