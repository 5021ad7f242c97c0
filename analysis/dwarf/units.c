#include "analysis/dwarf/units.h"

static int compare_codes(gconstpointer left, gconstpointer right)
{
	const Abbreviation *a = left, *b = right;
	return (a->code > b->code) - (a->code < b->code);
}

static void free_table(gpointer data)
{
	AbbreviationTable *table = data;
	g_array_unref(table->abbreviations);
	g_array_unref(table->attributes);
	g_free(table);
}

static void read_attributes(DwarfCursor *cursor, GArray *attributes)
{
	for (guint count = 0; count <= MOST_ATTRIBUTES; count++) {
		uint64_t name = dwarf_uleb(cursor), form = dwarf_uleb(cursor);
		if (!name && !form)
			return;
		DwarfAttribute attribute = {(uint32_t)MIN(name, UINT32_MAX),
					    (uint32_t)MIN(form, UINT32_MAX),
					    form == DW_FORM_implicit_const ? dwarf_sleb(cursor) : 0,
					    dwarf_plain_form(form)};
		g_array_append_val(attributes, attribute);
	}
	dwarf_fail(cursor);
}

/* Has the abbreviations before the first damaged one. */
static AbbreviationTable *read_table(DwarfCursor *cursor)
{
	AbbreviationTable *table = g_new(AbbreviationTable, 1);
	table->abbreviations = g_array_new(FALSE, FALSE, sizeof(Abbreviation));
	table->attributes = g_array_new(FALSE, FALSE, sizeof(DwarfAttribute));
	for (uint64_t code; (code = dwarf_uleb(cursor));) {
		uint32_t tag = (uint32_t)dwarf_uleb(cursor);
		Abbreviation found = {code, table->attributes->len, 0, dwarf_fixed(cursor, 1) != 0,
				      tag};
		read_attributes(cursor, table->attributes);
		found.count = table->attributes->len - found.first;
		if (!cursor->has_failed)
			g_array_append_val(table->abbreviations, found);
	}
	g_array_sort(table->abbreviations, compare_codes);
	return table;
}

static const AbbreviationTable *table_at(DwarfUnits *units, uint64_t offset, uint64_t *allowance)
{
	DwarfCursor cursor = dwarf_from(units->sections->of[DEBUG_ABBREV], offset);
	const uint8_t *start = cursor.at;
	AbbreviationTable *table = g_hash_table_lookup(units->tables, start);
	if (table || !*allowance)
		return table;

	table = read_table(&cursor);
	dwarf_spend(allowance, (uint64_t)(cursor.at - start));
	g_hash_table_insert(units->tables, (gpointer)start, table);
	return table;
}

const Abbreviation *dwarf_abbreviation(const AbbreviationTable *table, uint64_t code)
{
	GArray *all = table->abbreviations;
	guint index = (guint)(code - 1); /* As every compiler numbers them. */
	bool is_there =
		(index < all->len && g_array_index(all, Abbreviation, index).code == code) ||
		g_array_binary_search(all, &(Abbreviation){.code = code}, compare_codes, &index);
	return is_there ? &g_array_index(all, Abbreviation, index) : NULL;
}

static void find_string_offsets(const DwarfSections *sections, DwarfUnit *unit)
{
	DwarfCursor section = sections->of[DEBUG_STR_OFFSETS];
	bool has_header = unit->format.version >= 5;
	unit->string_offsets = dwarf_from(section, has_header ? unit->string_base : 0);
	unit->declared_strings = UINT64_MAX;
	if (!has_header)
		return;

	uint8_t offset_size = 0;
	section = dwarf_from(section, unit->string_base - 2 * (uint64_t)unit->format.offset_size);
	DwarfCursor declared = dwarf_contribution(&section, &offset_size);
	bool is_valid = dwarf_fixed(&declared, 2) == 5 && offset_size == unit->format.offset_size;
	dwarf_take(&declared, 2); /* Padding. */
	unit->declared_strings = is_valid ? dwarf_left(&declared) / offset_size : 0;
}

static bool read_root(const DwarfSections *sections, DwarfUnit *unit)
{
	DwarfCursor cursor = unit->entries;
	const Abbreviation *root = dwarf_abbreviation(unit->table, dwarf_uleb(&cursor));
	DwarfValue name = {0}, folder = {0}, split_name = {0};
	for (guint i = 0; root && i < root->count; i++) {
		const DwarfAttribute *attribute = dwarf_attribute(unit->table, root, i);
		const uint8_t *start = cursor.at;
		DwarfValue value = dwarf_read_attribute(&cursor, unit, attribute);
		if (attribute->name == DW_AT_stmt_list)
			unit->line_table_at =
				cursor.at - start == unit->format.offset_size ? start : NULL;
		if (attribute->name == DW_AT_name)
			name = value;
		else if (attribute->name == DW_AT_comp_dir)
			folder = value;
		else if (attribute->name == DW_AT_dwo_name || attribute->name == DW_AT_GNU_dwo_name)
			split_name = value;
		else if (attribute->name == DW_AT_GNU_dwo_id)
			unit->split_id = value.number;
		else if (attribute->name == DW_AT_stmt_list)
			unit->line_table = value.number;
		else if (attribute->name == DW_AT_str_offsets_base)
			unit->string_base = value.number;
		else if (attribute->name == DW_AT_addr_base ||
			 attribute->name == DW_AT_GNU_addr_base)
			unit->address_base = value.number;
		else if (attribute->name == DW_AT_loclists_base)
			unit->location_base = value.number;
		else if (attribute->name == DW_AT_rnglists_base)
			unit->range_base = value.number;
	}

	find_string_offsets(sections, unit);
	const char *text = dwarf_string(sections, unit, name);
	unit->name = text ? text : "";
	text = dwarf_string(sections, unit, folder);
	unit->folder = text ? text : "";
	unit->split_name = dwarf_string(sections, unit, split_name);
	return root && !cursor.has_failed;
}

/* Returns the offset of the unit's abbreviations. */
static uint64_t read_header(DwarfUnit *unit)
{
	enum { SIGNATURE_SIZE = 8 };
	DwarfCursor *cursor = &unit->entries;
	DwarfFormat *format = &unit->format;
	uint64_t type = unit->is_type_unit ? DW_UT_type : DW_UT_compile;
	format->version = (uint16_t)dwarf_fixed(cursor, 2);
	if (format->version >= 5) {
		type = dwarf_fixed(cursor, 1);
		format->address_size = (uint8_t)dwarf_fixed(cursor, 1);
	}
	uint64_t abbreviations = dwarf_fixed(cursor, format->offset_size);
	if (format->version < 5)
		format->address_size = (uint8_t)dwarf_fixed(cursor, 1);

	unit->is_type_unit = type == DW_UT_type || type == DW_UT_split_type;
	if (unit->is_type_unit)
		dwarf_take(cursor, SIGNATURE_SIZE + format->offset_size);
	else if (type == DW_UT_skeleton || type == DW_UT_split_compile)
		unit->split_id = dwarf_fixed(cursor, SIGNATURE_SIZE);
	else if (type != DW_UT_compile && type != DW_UT_partial)
		dwarf_fail(cursor);
	return abbreviations;
}

static void read_section(DwarfUnits *units, DebugSection section, uint64_t *allowance)
{
	const DwarfSections *sections = units->sections;
	DwarfCursor cursor = sections->of[section];
	uint64_t offset = section == DEBUG_TYPES ? dwarf_left(&sections->of[DEBUG_INFO]) : 0;
	while (dwarf_left(&cursor)) {
		DwarfUnit unit = {.offset = offset,
				  .start = cursor.at,
				  .is_type_unit = section == DEBUG_TYPES,
				  .name = ""};
		unit.line_table = unit.string_base = unit.address_base = DWARF_NO_OFFSET;
		unit.location_base = unit.range_base = DWARF_NO_OFFSET;
		unit.entries = dwarf_contribution(&cursor, &unit.format.offset_size);
		unit.size = (uint64_t)(cursor.at - unit.start);
		offset += unit.size;

		uint64_t abbreviations = read_header(&unit);
		bool has_header = !unit.entries.has_failed && dwarf_format_is_valid(unit.format);
		unit.table = has_header ? table_at(units, abbreviations, allowance) : NULL;
		if (unit.table && !read_root(sections, &unit))
			unit.table = NULL;
		g_array_append_val(units->units, unit);
		if (!has_header) /* Its length is then no guide to the next one. */
			return;
	}
}

DwarfUnits *dwarf_units_read(const DwarfSections *sections)
{
	DwarfUnits *units = g_new(DwarfUnits, 1);
	*units = (DwarfUnits){sections, g_array_new(FALSE, FALSE, sizeof(DwarfUnit)),
			      g_hash_table_new_full(NULL, NULL, NULL, free_table)};
	uint64_t allowance = dwarf_allowance(sections, DEBUG_ABBREV);
	read_section(units, DEBUG_INFO, &allowance);
	read_section(units, DEBUG_TYPES, &allowance);
	return units;
}

void dwarf_units_free(DwarfUnits *units)
{
	g_array_unref(units->units);
	g_hash_table_unref(units->tables);
	g_free(units);
}
