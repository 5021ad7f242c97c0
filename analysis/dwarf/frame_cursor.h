/* Reads the numbers and pointers of unwind and exception tables. Past the end, all are 0. */
#pragma once

#include <dwarf.h>

#include <string.h>

#include "analysis/elf/image.h"

typedef struct {
	const uint8_t *at, *end;
	uint64_t address; /* Of `at`. */
	bool has_failed;
} Cursor;

/* An encoding is a format, what it is relative to, and whether it names a word that holds it. */
enum { EH_PE_FORMAT_MASK = 0x0f, EH_PE_APPLICATION_MASK = 0x70 };
#ifndef DW_EH_PE_signed /* libdwarf's header lacks these two. */
#define DW_EH_PE_signed 0x08
#endif
#ifndef DW_EH_PE_indirect
#define DW_EH_PE_indirect 0x80
#endif

/* Reaches to the end of the section. */
static inline Cursor cursor_at(const Image *image, uint64_t address)
{
	const Region *region = image_region_at(image, address);
	if (!region || !region->bytes)
		return (Cursor){.has_failed = true};
	return (Cursor){region->bytes + (address - region->address), region->bytes + region->size,
			address, false};
}

static inline bool cursor_has_more(const Cursor *cursor)
{
	return !cursor->has_failed && cursor->at != cursor->end;
}

/* Steps over some bytes, and gives a cursor for those alone. */
static inline Cursor cursor_take(Cursor *cursor, uint64_t size)
{
	if (cursor->has_failed || size > (uint64_t)(cursor->end - cursor->at)) {
		cursor->has_failed = true;
		return (Cursor){.has_failed = true};
	}
	Cursor part = {cursor->at, cursor->at + size, cursor->address, false};
	cursor->at += size;
	cursor->address += size;
	return part;
}

static inline uint64_t cursor_unsigned(Cursor *cursor, unsigned size)
{
	uint64_t value = 0;
	Cursor part = cursor_take(cursor, size);
	if (part.at)
		memcpy(&value, part.at, size);
	return value;
}

static inline uint8_t cursor_byte(Cursor *cursor)
{
	return (uint8_t)cursor_unsigned(cursor, 1);
}

static inline uint64_t cursor_leb(Cursor *cursor, bool is_signed)
{
	enum { MOST_BITS = 16 * 7 }; /* Assemblers pad them, to align what follows. */
	uint64_t value = 0;
	for (unsigned shift = 0; shift < MOST_BITS; shift += 7) {
		uint8_t byte = cursor_byte(cursor);
		value |= shift < 64 ? (uint64_t)(byte & 0x7f) << shift : 0;
		if (byte & 0x80)
			continue;
		bool is_negative = is_signed && (byte & 0x40) && shift + 7 < 64;
		return is_negative ? value | UINT64_MAX << (shift + 7) : value;
	}
	cursor->has_failed = true;
	return 0;
}

static inline uint64_t cursor_uleb(Cursor *cursor)
{
	return cursor_leb(cursor, false);
}

/* 0 when it has no fixed size. */
static inline unsigned pointer_size(uint8_t encoding)
{
	static const uint8_t sizes[DW_EH_PE_signed] = {8, 0, 2, 4, 8};
	return sizes[encoding % DW_EH_PE_signed];
}

/* Of an indirect one, the address of the word. A stored 0 is null, whatever it is relative to. */
static inline uint64_t cursor_pointer(Cursor *cursor, uint8_t encoding)
{
	uint64_t place = cursor->address;
	unsigned size = pointer_size(encoding), base = encoding & EH_PE_APPLICATION_MASK;
	bool is_signed = encoding & DW_EH_PE_signed;
	if (encoding % DW_EH_PE_signed > DW_EH_PE_udata8 || base > DW_EH_PE_pcrel) {
		cursor->has_failed = true;
		return 0;
	}

	uint64_t value = size == 4 ? cursor_unsigned(cursor, 4)
			 : size	   ? cursor_unsigned(cursor, size)
				   : cursor_leb(cursor, is_signed);
	uint64_t sign = size && is_signed ? UINT64_C(1) << (8 * size - 1) : 0;
	value = (value ^ sign) - sign;
	return value && base ? value + place : value;
}

/* Writes a pointer of a fixed size into a field that is loaded at `place`. False if it does not
 * fit. */
static inline bool pointer_store(uint8_t *field, uint64_t place, uint8_t encoding, uint64_t pointer)
{
	unsigned size = pointer_size(encoding);
	uint64_t stored =
		pointer && (encoding & EH_PE_APPLICATION_MASK) ? pointer - place : pointer;
	memcpy(field, &stored, size);
	Cursor written = {field, field + size, place, false};
	return size && cursor_pointer(&written, encoding) == pointer;
}
