#include "analysis/dwarf/entries.h"

enum { GNU_VIEW_PAIR = 9 };

bool dwarf_next_entry(const DwarfUnit *unit, DwarfCursor *cursor, DwarfEntry *entry)
{
	while (dwarf_left(cursor) && !*cursor->at)
		cursor->at++;
	if (!dwarf_left(cursor))
		return false;
	entry->start = cursor->at;
	entry->low = entry->high = entry->ranges = entry->views = NULL;
	entry->abbreviation = dwarf_abbreviation(unit->table, dwarf_uleb(cursor));
	if (!entry->abbreviation)
		dwarf_fail(cursor);
	for (guint i = 0; entry->abbreviation && i < entry->abbreviation->count; i++) {
		StoredValue *stored = &entry->values[i];
		stored->attribute = dwarf_attribute(unit->table, entry->abbreviation, i);
		stored->start = cursor->at;
		stored->value = dwarf_read_attribute(cursor, unit, stored->attribute);
		stored->end = cursor->at;
		if (stored->attribute->name == DW_AT_low_pc)
			entry->low = stored;
		else if (stored->attribute->name == DW_AT_high_pc)
			entry->high = stored;
		else if (stored->attribute->name == DW_AT_ranges)
			entry->ranges = stored;
		else if (stored->attribute->name == DW_AT_GNU_locviews)
			entry->views = stored;
	}
	entry->end = cursor->at;
	return !cursor->has_failed;
}

const StoredValue *dwarf_value_named(const DwarfEntry *entry, uint32_t name)
{
	for (guint i = 0; i < entry->abbreviation->count; i++)
		if (entry->values[i].attribute->name == name)
			return &entry->values[i];
	return NULL;
}

UnitView unit_view(const DwarfSections *sections, const DwarfUnit *unit)
{
	UnitView view = {sections,
			 unit,
			 .addresses = dwarf_from(sections->of[DEBUG_ADDR], unit->address_base),
			 sections->of[DEBUG_RANGES],
			 0,
			 unit->location_base,
			 unit->range_base};
	DwarfCursor cursor = unit->entries;
	DwarfEntry root;
	if (unit->table && dwarf_next_entry(unit, &cursor, &root) && root.low)
		view.base = dwarf_address(&view, root.low);
	return view;
}

UnitView unit_view_of_split(const DwarfSections *sections, const DwarfUnit *unit,
			    const UnitView *skeleton)
{
	DwarfCursor cursor = skeleton->unit->entries;
	DwarfEntry root;
	const StoredValue *base = dwarf_next_entry(skeleton->unit, &cursor, &root)
					  ? dwarf_value_named(&root, DW_AT_GNU_ranges_base)
					  : NULL;
	uint64_t header = unit->format.offset_size == 8 ? 20 : 12;
	return (UnitView){sections,
			  unit,
			  true,
			  skeleton->addresses,
			  dwarf_from(skeleton->old_ranges, base ? base->value.number : 0),
			  skeleton->base,
			  header,
			  header};
}

bool dwarf_holds_location(uint32_t attribute)
{
	switch (attribute) {
	case DW_AT_location:
	case DW_AT_frame_base:
	case DW_AT_string_length:
	case DW_AT_return_addr:
	case DW_AT_static_link:
	case DW_AT_use_location:
	case DW_AT_vtable_elem_location:
	case DW_AT_GNU_call_site_value:
	case DW_AT_GNU_call_site_target:
		return true;
	default:
		return false;
	}
}

bool dwarf_is_address(const StoredValue *stored)
{
	return stored->attribute->form == DW_FORM_addr ||
	       stored->value.class == VALUE_ADDRESS_INDEX;
}

bool dwarf_is_location_list(const DwarfUnit *unit, const StoredValue *stored)
{
	ValueClass class = stored->value.class;
	return (class == VALUE_SECTION_OFFSET || class == VALUE_LIST_INDEX ||
		(class == VALUE_CONSTANT && unit->format.version < 4)) &&
	       dwarf_holds_location(stored->attribute->name);
}

bool dwarf_is_expression(const StoredValue *stored)
{
	return stored->value.class == VALUE_EXPRESSION ||
	       (stored->value.class == VALUE_BLOCK &&
		dwarf_holds_location(stored->attribute->name));
}

uint64_t dwarf_indexed_address(const UnitView *view, uint64_t index)
{
	unsigned size = view->unit->format.address_size;
	DwarfCursor slot = dwarf_from(view->addresses, MIN(index, UINT32_MAX) * size);
	return dwarf_fixed(&slot, size);
}

uint64_t dwarf_address(const UnitView *view, const StoredValue *stored)
{
	return stored->value.class == VALUE_ADDRESS_INDEX
		       ? dwarf_indexed_address(view, stored->value.number)
		       : stored->value.number;
}

bool dwarf_is_return_address(const DwarfEntry *entry, const StoredValue *stored)
{
	return stored->attribute->name == DW_AT_call_return_pc ||
	       (stored == entry->low && entry->abbreviation->tag == DW_TAG_GNU_call_site);
}

Span dwarf_bounds(const UnitView *view, const DwarfEntry *entry)
{
	uint64_t low = dwarf_address(view, entry->low), high = dwarf_address(view, entry->high);
	return (Span){low, dwarf_is_address(entry->high) ? high - MIN(low, high) : high};
}

/* The number of offsets is the last field before the base. */
static DwarfCursor offsets_of(const UnitView *view, bool of_locations, uint64_t *count)
{
	DwarfCursor table =
		dwarf_from(view->sections->of[of_locations ? DEBUG_LOCLISTS : DEBUG_RNGLISTS],
			   (of_locations ? view->location_base : view->range_base) - 4);
	*count = dwarf_fixed(&table, 4);
	*count = MIN(*count, dwarf_left(&table) / view->unit->format.offset_size);
	return table;
}

uint64_t dwarf_list_count(const UnitView *view, bool of_locations)
{
	uint64_t count = 0;
	offsets_of(view, of_locations, &count);
	return count;
}

DwarfList dwarf_list(const UnitView *view, const StoredValue *stored)
{
	bool of_locations = stored->attribute->name != DW_AT_ranges;
	DwarfFormat format = view->unit->format;
	DwarfList list = {view, .base = view->base, of_locations};
	uint64_t number = stored->value.number, count = 0;
	if (format.version < 5) {
		list.cursor = dwarf_from(
			of_locations ? view->sections->of[DEBUG_LOC] : view->old_ranges, number);
	} else if (stored->value.class == VALUE_LIST_INDEX) {
		DwarfCursor table = offsets_of(view, of_locations, &count),
			    slot = dwarf_from(table, MIN(number, count) * format.offset_size);
		list.cursor =
			dwarf_from(table, number < count ? dwarf_fixed(&slot, format.offset_size)
							 : UINT64_MAX);
	} else {
		list.cursor = dwarf_from(
			view->sections->of[of_locations ? DEBUG_LOCLISTS : DEBUG_RNGLISTS], number);
	}
	return list;
}

static bool next_of_pairs(DwarfList *list, ListEntry *entry)
{
	unsigned size = list->view->unit->format.address_size;
	for (;;) {
		uint64_t start = dwarf_fixed(&list->cursor, size),
			 end = dwarf_fixed(&list->cursor, size);
		if (!start && !end)
			return false;
		if (start == (size == 8 ? UINT64_MAX : UINT32_MAX)) {
			list->base = end;
			continue;
		}
		*entry = (ListEntry){.range = {list->base + start, end - MIN(start, end)}};
		if (list->has_expressions)
			entry->expression =
				dwarf_take(&list->cursor, dwarf_fixed(&list->cursor, 2));
		return !list->cursor.has_failed;
	}
}

static uint64_t next_address(DwarfList *list, bool is_index)
{
	return is_index ? dwarf_indexed_address(list->view, dwarf_uleb(&list->cursor))
			: dwarf_fixed(&list->cursor, list->view->unit->format.address_size);
}

/* `kind` is a DW_LLE_. The split DWARF 4 of GNU has the first four, with a length of 4 bytes. */
static Span next_range(DwarfList *list, uint64_t kind)
{
	bool is_index = kind < DW_LLE_offset_pair;
	uint64_t start = kind == DW_LLE_offset_pair ? list->base + dwarf_uleb(&list->cursor)
						    : next_address(list, is_index);
	if (kind == DW_LLE_startx_length || kind == DW_LLE_start_length) {
		uint64_t size = list->view->unit->format.version < 5 ? dwarf_fixed(&list->cursor, 4)
								     : dwarf_uleb(&list->cursor);
		/* From inside a call, at A-1, GCC writes B-A-1 for B-(A-1), which can be negative.
		 */
		return (Span){start, size > INT32_MAX ? size == UINT32_MAX : size};
	}
	uint64_t end = kind == DW_LLE_offset_pair ? list->base + dwarf_uleb(&list->cursor)
						  : next_address(list, is_index);
	return (Span){start, end - MIN(start, end)};
}

bool dwarf_list_next(DwarfList *list, ListEntry *entry)
{
	DwarfCursor *cursor = &list->cursor;
	bool is_old = list->view->unit->format.version < 5;
	if (is_old && !(list->view->is_split && list->has_expressions))
		return next_of_pairs(list, entry);
	for (uint64_t kind; (kind = dwarf_fixed(cursor, 1));) {
		/* Ranges have no default entry, and number the later kinds one lower. */
		kind += !list->has_expressions && kind >= DW_LLE_default_location;
		if (kind == DW_LLE_base_addressx || kind == DW_LLE_base_address) {
			list->base = next_address(list, kind == DW_LLE_base_addressx);
		} else if (kind == GNU_VIEW_PAIR) {
			dwarf_uleb(cursor);
			dwarf_uleb(cursor);
		} else if (kind > GNU_VIEW_PAIR) {
			dwarf_fail(cursor);
		} else {
			*entry = (ListEntry){.is_default = kind == DW_LLE_default_location};
			if (!entry->is_default)
				entry->range = next_range(list, kind);
			if (list->has_expressions)
				entry->expression =
					dwarf_take(cursor, is_old ? dwarf_fixed(cursor, 2)
								  : dwarf_uleb(cursor));
			return !cursor->has_failed;
		}
	}
	return false;
}
