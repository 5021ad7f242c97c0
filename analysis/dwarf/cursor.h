/* Reads little-endian DWARF within bounds. Past them it gives zeros, and remembers that. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct {
	const uint8_t *at, *end;
	bool has_failed;
} DwarfCursor;

static inline uint64_t dwarf_left(const DwarfCursor *cursor)
{
	return (uint64_t)(cursor->end - cursor->at);
}

static inline void dwarf_fail(DwarfCursor *cursor)
{
	cursor->at = cursor->end;
	cursor->has_failed = true;
}

/* The next bytes, as a cursor of their own. */
static inline DwarfCursor dwarf_take(DwarfCursor *cursor, uint64_t size)
{
	if (size > dwarf_left(cursor)) {
		dwarf_fail(cursor);
		return *cursor;
	}
	cursor->at += size;
	return (DwarfCursor){cursor->at - size, cursor->at, cursor->has_failed};
}

static inline DwarfCursor dwarf_from(DwarfCursor cursor, uint64_t offset)
{
	dwarf_take(&cursor, offset);
	return cursor;
}

/* Of at most 8 bytes. */
static inline uint64_t dwarf_fixed(DwarfCursor *cursor, unsigned size)
{
	uint64_t number = 0;
	if (G_LIKELY(dwarf_left(cursor) >= sizeof number && size)) {
		memcpy(&number, cursor->at, sizeof number);
		cursor->at += size;
		return GUINT64_FROM_LE(number) & (UINT64_MAX >> (64 - 8 * size));
	}
	DwarfCursor bytes = dwarf_take(cursor, size);
	while (bytes.end > bytes.at)
		number = number << 8 | *--bytes.end;
	return number;
}

static inline uint64_t dwarf_leb(DwarfCursor *cursor, bool is_signed)
{
	enum { MOST_BITS = 7 * 20 }; /* A writer may pad a number, but not for ever. */
	uint64_t number = 0;
	for (unsigned shift = 0; cursor->at < cursor->end && shift < MOST_BITS; shift += 7) {
		uint8_t byte = *cursor->at++;
		number |= shift < 64 ? (uint64_t)(byte & 0x7f) << shift : 0;
		if (byte & 0x80)
			continue;
		bool is_negative = is_signed && (byte & 0x40) && shift + 7 < 64;
		return is_negative ? number | UINT64_MAX << (shift + 7) : number;
	}
	dwarf_fail(cursor);
	return 0;
}

static inline uint64_t dwarf_uleb(DwarfCursor *cursor)
{
	if (G_LIKELY(cursor->at < cursor->end && *cursor->at < 0x80))
		return *cursor->at++;
	return dwarf_leb(cursor, false);
}

/* In two's complement, so that sums wrap. */
static inline uint64_t dwarf_sleb(DwarfCursor *cursor)
{
	return dwarf_leb(cursor, true);
}

static inline const char *dwarf_read_text(DwarfCursor *cursor)
{
	const uint8_t *start = cursor->at, *end = memchr(start, 0, dwarf_left(cursor));
	if (!end) {
		dwarf_fail(cursor);
		return "";
	}
	cursor->at = end + 1;
	return (const char *)start;
}

/* What a unit's or a table's initial length covers. It also tells the size of offsets there. */
static inline DwarfCursor dwarf_contribution(DwarfCursor *cursor, uint8_t *offset_size)
{
	uint64_t length = dwarf_fixed(cursor, 4);
	*offset_size = length == UINT32_MAX ? 8 : 4;
	return dwarf_take(cursor, length == UINT32_MAX ? dwarf_fixed(cursor, 8) : length);
}
