/* Appends little-endian DWARF. Private to analysis/. */
#pragma once

#include "analysis/dwarf/cursor.h"

static inline void put_cursor(GByteArray *out, DwarfCursor bytes)
{
	g_byte_array_append(out, bytes.at, (guint)dwarf_left(&bytes));
}

static inline void put_fixed(GByteArray *out, uint64_t number, unsigned size)
{
	number = GUINT64_TO_LE(number);
	g_byte_array_append(out, (const uint8_t *)&number, size);
}

/* Fills in a field that is there already. */
static inline void store_fixed(void *field, uint64_t number, unsigned size)
{
	number = GUINT64_TO_LE(number);
	memcpy(field, &number, size);
}

static inline void put_uleb(GByteArray *out, uint64_t number)
{
	for (; number > 0x7f; number >>= 7)
		put_fixed(out, number | 0x80, 1);
	put_fixed(out, number, 1);
}

static inline void put_text(GByteArray *out, const char *text)
{
	g_byte_array_append(out, (const uint8_t *)text, (guint)strlen(text) + 1);
}

/* In two's complement. */
static inline void put_sleb(GByteArray *out, uint64_t number)
{
	uint64_t sign = number >> 63 ? UINT64_MAX << 57 : 0;
	for (; number + 0x40 > 0x7f; number = number >> 7 | sign)
		put_fixed(out, number | 0x80, 1);
	put_fixed(out, number & 0x7f, 1);
}
