/* The value of an attribute, or of a field in a line table's header, by its form. */
#pragma once

#include <dwarf.h>

#include "analysis/dwarf/cursor.h"

typedef struct {
	uint16_t version;
	uint8_t offset_size, address_size;
} DwarfFormat;

typedef enum {
	VALUE_CONSTANT, /* Also an address, a flag, and what lies in another file. */
	VALUE_BLOCK,
	VALUE_EXPRESSION,
	VALUE_STRING,
	VALUE_STRING_OFFSET,
	VALUE_LINE_STRING_OFFSET,
	VALUE_STRING_INDEX,
	VALUE_ADDRESS_INDEX,
	VALUE_LIST_INDEX,
	VALUE_SECTION_OFFSET,
	VALUE_UNIT_REFERENCE,
	VALUE_SECTION_REFERENCE,
} ValueClass;

typedef struct {
	ValueClass class;
	uint64_t number; /* Of a block or an expression, its size. */
	const uint8_t *bytes;
} DwarfValue;

static inline bool dwarf_format_is_valid(DwarfFormat format)
{
	return format.version >= 2 && format.version <= 5 &&
	       (format.address_size == 4 || format.address_size == 8);
}

static inline unsigned dwarf_reference_size(DwarfFormat format)
{
	return format.version == 2 ? format.address_size : format.offset_size;
}

typedef struct {
	uint8_t class, storage;
} DwarfForm;

/* If its value is a number of `storage` bytes in every format; else that is 0. */
DwarfForm dwarf_plain_form(uint64_t form);

/* An unknown form fails the cursor. DW_FORM_implicit_const gives 0. */
DwarfValue dwarf_read_value(DwarfCursor *cursor, uint64_t form, DwarfFormat format);
