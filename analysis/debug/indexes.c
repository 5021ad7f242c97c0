#include "analysis/debug/indexes.h"

#include "analysis/dwarf/put.h"

enum { PAIR_SIZE = 16 };

/* The fields of .gdb_index's header. Each after the version is an offset. */
enum { GDB_VERSION, GDB_UNITS, GDB_TYPE_UNITS, GDB_ADDRESSES, GDB_SYMBOLS };

/* A set with no range has one of size 0, so that it is written again. */
static bool read_sets(DwarfCursor section, GArray *ranges)
{
	while (dwarf_left(&section)) {
		const uint8_t *start = section.at;
		uint8_t offset_size = 0;
		DwarfCursor set = dwarf_contribution(&section, &offset_size);
		dwarf_take(&set, 2);
		IndexedRange range = {.unit = dwarf_fixed(&set, offset_size)};
		if (dwarf_fixed(&set, 2) != sizeof range.address)
			return false;
		dwarf_take(&set, (uint64_t)(start - set.at) % PAIR_SIZE);
		g_array_append_val(ranges, range);
		while (dwarf_left(&set)) {
			range.address = dwarf_fixed(&set, sizeof range.address);
			range.size = dwarf_fixed(&set, sizeof range.size);
			g_array_append_val(ranges, range);
		}
	}
	return !section.has_failed;
}

static uint64_t gdb_field(DwarfCursor section, unsigned field)
{
	dwarf_take(&section, 4ULL * field);
	return dwarf_fixed(&section, 4);
}

static DwarfCursor gdb_part(DwarfCursor section, unsigned field)
{
	DwarfCursor part = dwarf_from(section, gdb_field(section, field));
	return dwarf_take(&part, gdb_field(section, field + 1) - gdb_field(section, field));
}

static bool read_gdb_area(DwarfCursor section, GArray *ranges)
{
	DwarfCursor area = gdb_part(section, GDB_ADDRESSES);
	while (dwarf_left(&area)) {
		uint64_t low = dwarf_fixed(&area, 8), high = dwarf_fixed(&area, 8);
		DwarfCursor unit =
			dwarf_from(gdb_part(section, GDB_UNITS), dwarf_fixed(&area, 4) * PAIR_SIZE);
		g_array_append_vals(
			ranges, &(IndexedRange){low, high - MIN(low, high), dwarf_fixed(&unit, 8)},
			1);
	}
	return !area.has_failed && gdb_field(section, GDB_VERSION) >= 5 &&
	       gdb_field(section, GDB_UNITS) <= gdb_field(section, GDB_ADDRESSES);
}

GArray *index_read(const DwarfSections *sections, DebugSection section)
{
	g_autoptr(GArray) ranges = g_array_new(FALSE, FALSE, sizeof(IndexedRange));
	bool is_read = !dwarf_left(&sections->of[section]) ||
		       (section == DEBUG_ARANGES ? read_sets : read_gdb_area)(sections->of[section],
									      ranges);
	return is_read ? g_steal_pointer(&ranges) : NULL;
}

static void put_sets(const AddressMap *map, const GArray *ranges, GByteArray *out)
{
	g_autoptr(GArray) spans = g_array_new(FALSE, FALSE, sizeof(Span));
	for (guint i = 0; i < ranges->len;) {
		uint64_t unit = g_array_index(ranges, IndexedRange, i).unit;
		guint start = out->len;
		put_fixed(out, 0, 4);
		put_fixed(out, 2, 2);
		put_fixed(out, unit, 4);
		put_fixed(out, sizeof(uint64_t), 6); /* No segments, and the padding. */
		for (; i < ranges->len && g_array_index(ranges, IndexedRange, i).unit == unit;
		     i++) {
			const IndexedRange *range = &g_array_index(ranges, IndexedRange, i);
			address_map_range(map,
					  (Span){range->address, range->address ? range->size : 0},
					  spans);
			g_byte_array_append(out, (const uint8_t *)spans->data,
					    spans->len * PAIR_SIZE);
		}
		g_byte_array_append(out, (const uint8_t *)&(Span){0}, PAIR_SIZE);
		store_fixed(out->data + start, out->len - start - 4, 4);
	}
}

static void put_gdb_index(const AddressMap *map, DwarfCursor old, GByteArray *out)
{
	g_autoptr(GArray) spans = g_array_new(FALSE, FALSE, sizeof(Span));
	DwarfCursor area = gdb_part(old, GDB_ADDRESSES);
	put_cursor(out, (DwarfCursor){old.at, area.at, false});
	while (dwarf_left(&area)) {
		uint64_t low = dwarf_fixed(&area, 8), high = dwarf_fixed(&area, 8),
			 unit = dwarf_fixed(&area, 4);
		address_map_range(map, (Span){low, high - MIN(low, high)}, spans);
		for (guint i = 0; i < spans->len; i++) {
			Span span = g_array_index(spans, Span, i);
			put_fixed(out, span.address, 8);
			put_fixed(out, span.address + span.size, 8);
			put_fixed(out, unit, 4);
		}
	}
	uint64_t shift = out->len - gdb_field(old, GDB_SYMBOLS);
	for (unsigned field = GDB_SYMBOLS; 4 * (field + 1ULL) <= gdb_field(old, GDB_UNITS); field++)
		store_fixed(out->data + 4ULL * field, (uint32_t)(gdb_field(old, field) + shift), 4);
	put_cursor(out, (DwarfCursor){area.end, old.end, false});
}

bool indexes_translate(const Translator *translator, NewSections *sections)
{
	g_autoptr(GArray) sets = index_read(sections->old, DEBUG_ARANGES);
	g_autoptr(GArray) area = index_read(sections->old, DEBUG_GDB_INDEX);
	if (sets && sets->len)
		put_sets(translator->map, sets, new_section(sections, DEBUG_ARANGES));
	if (area && area->len)
		put_gdb_index(translator->map, sections->old->of[DEBUG_GDB_INDEX],
			      new_section(sections, DEBUG_GDB_INDEX));
	return sets && area;
}
