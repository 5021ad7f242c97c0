#include "analysis/debug/unit_writer.h"

#include "analysis/debug/abbreviations.h"

static uint8_t *place_of(NewSections *sections, const DwarfUnit *unit, const uint8_t *old)
{
	return new_place(sections,
			 unit->offset < dwarf_left(&sections->old->of[DEBUG_INFO]) ? DEBUG_INFO
										   : DEBUG_TYPES,
			 old);
}

static bool store(const ListWriter *writer, const StoredValue *stored, uint64_t number)
{
	return store_number(place_of(writer->sections, writer->view->unit, stored->start), stored,
			    number);
}

bool root_store(NewSections *sections, const DwarfUnit *unit, uint32_t name, uint64_t number)
{
	DwarfCursor cursor = unit->entries;
	DwarfEntry root;
	if (!dwarf_next_entry(unit, &cursor, &root))
		return false;
	const StoredValue *stored = dwarf_value_named(&root, name);
	return !stored || store_number(place_of(sections, unit, stored->start), stored, number);
}

/* The end of a call and the start of what follows share an index, and may now lie apart. */
static bool store_address(const ListWriter *writer, const StoredValue *stored, uint64_t address)
{
	if (stored->value.class != VALUE_ADDRESS_INDEX)
		return store(writer, stored, address);
	AddressTable *table = writer->addresses;
	return address_table_claim(table, stored->value.number, address) ||
	       store(writer, stored,
		     address_table_find_room(table, address,
					     stored->end - stored->start == 1 &&
						     table->addresses->len >= SMALL_INDEXES));
}

static bool translate_list(ListWriter *writer, const DwarfEntry *entry, const StoredValue *stored)
{
	const StoredValue *views = stored->attribute->name == DW_AT_location ? entry->views : NULL;
	uint64_t views_offset = 0,
		 offset = list_translate(writer, stored, views ? &views_offset : NULL);
	return offset != DWARF_NO_OFFSET &&
	       (stored->value.class == VALUE_LIST_INDEX || store(writer, stored, offset)) &&
	       (!views || store(writer, views, views_offset));
}

/* A block's index may also be a call's, whose address must win. */
static bool may_move_low(const ListWriter *writer, const DwarfEntry *entry, uint64_t address)
{
	return entry->low->value.class != VALUE_ADDRESS_INDEX ||
	       entry->abbreviation->tag == DW_TAG_subprogram ||
	       address == dwarf_address(writer->view, entry->low);
}

static bool translate_bounds(ListWriter *writer, const DwarfEntry *entry)
{
	const DwarfUnit *unit = writer->view->unit;
	GArray *spans = writer->spans;
	Span old = dwarf_bounds(writer->view, entry);
	address_map_range(writer->translator->map, old, spans);
	Span first =
		spans->len
			? g_array_index(spans, Span, 0)
			: (Span){old.size ? 0
					  : address_map_start(writer->translator->map, old.address),
				 0};
	bool is_root = entry->start == unit->entries.at;
	bool has_low = is_root || (may_move_low(writer, entry, first.address) &&
				   store_address(writer, entry->low, first.address));
	if (!is_root && has_low && spans->len <= 1 &&
	    (dwarf_is_address(entry->high)
		     ? store_address(writer, entry->high, first.address + first.size)
		     : store(writer, entry->high, first.size)))
		return true;
	return entry_give_ranges(writer->sections, unit, entry, list_write_spans(writer, spans),
				 has_low);
}

static bool translate_value(ListWriter *writer, const DwarfEntry *entry, const StoredValue *stored)
{
	const DwarfUnit *unit = writer->view->unit;
	if (stored == entry->ranges || dwarf_is_location_list(unit, stored))
		return translate_list(writer, entry, stored);
	if (dwarf_is_expression(stored))
		expression_translate(writer->translator, unit->format,
				     place_of(writer->sections, unit, stored->value.bytes),
				     stored->value.number);
	else if (stored == entry->low && entry->start == unit->entries.at)
		return stored->value.class == VALUE_ADDRESS_INDEX ? unit->format.version >= 5
								  : store(writer, stored, 0);
	else if (dwarf_is_address(stored) && stored != entry->high &&
		 !(stored == entry->low && entry->high))
		store_address(writer, stored,
			      translate_point(writer->translator, writer->view, entry, stored));
	else if (stored->attribute->name == DW_AT_rnglists_base ||
		 stored->attribute->name == DW_AT_loclists_base)
		return store(
			writer, stored,
			list_writer_table(writer, stored->attribute->name == DW_AT_loclists_base)
				->base);
	return true;
}

static bool translate_entries(ListWriter *writer)
{
	const DwarfUnit *unit = writer->view->unit;
	DwarfCursor cursor = unit->entries;
	for (DwarfEntry entry; dwarf_next_entry(unit, &cursor, &entry);) {
		if (entry.start == unit->entries.at && !writer->view->is_split)
			writer->lacks_base =
				!entry.low || (entry.high && !root_keeps_low(unit, &entry));
		for (guint i = 0; i < entry.abbreviation->count; i++)
			if (!translate_value(writer, &entry, &entry.values[i]))
				return false;
		/* This is last, since it may shift the other values. */
		if (entry.low && entry.high && !translate_bounds(writer, &entry))
			return false;
	}
	return !cursor.has_failed;
}

bool unit_translate(ListWriter *writer)
{
	g_autoptr(GArray) spans = writer->spans = g_array_new(FALSE, FALSE, sizeof(Span));
	g_autoptr(GArray) entries = writer->entries = g_array_new(FALSE, FALSE, sizeof(ListEntry));
	g_autoptr(GHashTable) written = writer->written = g_hash_table_new(NULL, NULL);
	bool is_done = translate_entries(writer);
	list_writer_finish(writer);
	return is_done;
}
