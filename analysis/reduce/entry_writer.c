#include "analysis/reduce/entry_writer.h"

#include "analysis/debug/lists.h"
#include "analysis/dwarf/locations.h"
#include "analysis/dwarf/put.h"
#include "analysis/reduce/line_tables.h"

enum { LEFT_OUT = 0 }; /* In place of a form. */

/* A reference that is stored once its target has been written. */
typedef struct {
	GByteArray *section;
	guint place, size;
	uint64_t target, base;
} Fixup;

typedef struct {
	const DebugSubset *subset;
	NewSections *sections;
	DwarfLines *lines;
	GHashTable *new_offsets, *line_tables; /* Both by entry_key(), of the old and of the new. */
	GArray *fixups;
	bool has_failed;

	/* Of the unit that is being written. */
	const DwarfUnit *unit;
	GByteArray *out;
	guint start;
	ListWriter lists;
	GHashTable *codes; /* Of its abbreviations, by their bytes. */
	GArray *string_offsets;
} Writer;

static uint64_t offset_in(GHashTable *offsets, uint64_t old)
{
	return GPOINTER_TO_SIZE(g_hash_table_lookup(offsets, entry_key(old))) - 1;
}

bool next_entry_at_depth(const DwarfUnit *unit, DwarfCursor *cursor, DwarfEntry *entry,
			 guint *depth)
{
	const uint8_t *before = cursor->at;
	if (!dwarf_next_entry(unit, cursor, entry))
		return false;
	*depth -= MIN(*depth, (guint)(entry->start - before));
	return true;
}

static uint32_t put_string(Writer *writer, const DwarfEntry *entry, const StoredValue *stored,
			   GByteArray *values)
{
	const DwarfUnit *unit = writer->unit;
	const char *text = dwarf_string(writer->sections->old, unit, stored->value);
	uint32_t name = stored->attribute->name;
	const SplitName *split = entry->start == unit->entries.at
					 ? g_hash_table_lookup(writer->subset->split_names, unit)
					 : NULL;
	if (!text)
		return LEFT_OUT;
	if (split && name == DW_AT_comp_dir)
		text = split->folder;
	else if (split && (name == DW_AT_dwo_name || name == DW_AT_GNU_dwo_name))
		text = split->name;
	else
		text = alias_of_text(writer->subset->aliases, text);

	ValueClass class = stored->value.class;
	if (class == VALUE_STRING) {
		put_text(values, text);
		return DW_FORM_string;
	}
	uint64_t offset = debug_string_add(
		writer->sections, class == VALUE_LINE_STRING_OFFSET ? DEBUG_LINE_STR : DEBUG_STR,
		text);
	if (class != VALUE_STRING_INDEX) {
		put_fixed(values, offset, unit->format.offset_size);
		return class == VALUE_STRING_OFFSET ? DW_FORM_strp : DW_FORM_line_strp;
	}
	guint index = g_array_append_val(writer->string_offsets, offset)->len - 1;
	put_fixed(values, index, index > UINT8_MAX ? 4 : 1);
	return index > UINT8_MAX ? DW_FORM_strx4 : DW_FORM_strx1;
}

/* Its place counts from the entry's values until they have been appended. */
static uint32_t put_reference(Writer *writer, const StoredValue *stored, GByteArray *values)
{
	bool is_local = stored->value.class == VALUE_UNIT_REFERENCE;
	Fixup fixup = {writer->out, values->len,
		       is_local ? 4 : dwarf_reference_size(writer->unit->format),
		       stored->value.number + (is_local ? writer->unit->offset : 0),
		       is_local ? writer->start : 0};
	if (!g_hash_table_contains(writer->subset->kept_entries, entry_key(fixup.target)))
		return LEFT_OUT;
	g_array_append_val(writer->fixups, fixup);
	put_fixed(values, 0, fixup.size);
	return is_local ? DW_FORM_ref4 : DW_FORM_ref_addr;
}

static uint32_t put_offset(const StoredValue *stored, uint64_t offset, GByteArray *values)
{
	size_t size = (size_t)(stored->end - stored->start);
	if (size != 4 && size != 8)
		return LEFT_OUT;
	put_fixed(values, offset, (unsigned)size);
	return stored->attribute->form;
}

static uint32_t put_as_stored(const StoredValue *stored, GByteArray *values)
{
	put_cursor(values, (DwarfCursor){stored->start, stored->end, false});
	return stored->attribute->form;
}

static uint32_t put_list(Writer *writer, const StoredValue *stored, GByteArray *values)
{
	DwarfFormat format = writer->unit->format;
	DwarfList list = dwarf_list(writer->lists.view, stored);
	const uint8_t *start = list.cursor.at;
	for (ListEntry entry; dwarf_list_next(&list, &entry);)
		if (dwarf_expression_names_entry(entry.expression, format))
			return LEFT_OUT;
	if (list.cursor.has_failed)
		return LEFT_OUT;

	const ListTable *table = list_writer_table(&writer->lists, list.has_expressions);
	uint64_t offset = table->section->len;
	put_cursor(table->section, (DwarfCursor){start, list.cursor.at, false});
	if (stored->value.class != VALUE_LIST_INDEX)
		return put_offset(stored, offset, values);
	store_fixed(table->section->data + table->base + stored->value.number * format.offset_size,
		    offset - table->base, format.offset_size);
	return put_as_stored(stored, values);
}

static uint64_t write_line_table(Writer *writer)
{
	const LineTable *table = dwarf_line_table(writer->lines, writer->unit);
	writer->has_failed |= !table;
	if (table && !g_hash_table_contains(writer->line_tables, entry_key(table->offset))) {
		g_hash_table_insert(writer->line_tables, entry_key(table->offset),
				    entry_key(new_section(writer->sections, DEBUG_LINE)->len));
		writer->has_failed |=
			!line_table_reduce(writer->subset->image, writer->lines, table,
					   writer->subset->aliases, writer->sections);
	}
	return table ? offset_in(writer->line_tables, table->offset) : 0;
}

/* From DWARF 5 on, a unit's part of a section has a header of this size before its base. */
static uint64_t header_size(const DwarfUnit *unit)
{
	return 2ULL * unit->format.offset_size;
}

/* All of them, so that the indexes in expressions stay right. */
static uint64_t write_addresses(const Writer *writer)
{
	GByteArray *out = new_section(writer->sections, DEBUG_ADDR);
	uint64_t base = out->len + header_size(writer->unit);
	uint8_t offset_size = 0;
	DwarfCursor part = dwarf_from(writer->sections->old->of[DEBUG_ADDR],
				      writer->unit->address_base - header_size(writer->unit));
	DwarfCursor rest = part;
	part.end = dwarf_contribution(&rest, &offset_size).end;
	put_cursor(out, part);
	return base;
}

/* Returns its form. */
static uint32_t put_value(Writer *writer, const DwarfEntry *entry, const StoredValue *stored,
			  GByteArray *values)
{
	const DwarfUnit *unit = writer->unit;
	ValueClass class = stored->value.class;
	uint32_t name = stored->attribute->name;
	if (class >= VALUE_STRING && class <= VALUE_STRING_INDEX)
		return put_string(writer, entry, stored, values);
	if (class == VALUE_UNIT_REFERENCE || class == VALUE_SECTION_REFERENCE)
		return put_reference(writer, stored, values);
	if (stored == entry->ranges || dwarf_is_location_list(unit, stored))
		return put_list(writer, stored, values);
	if (name == DW_AT_stmt_list)
		return put_offset(stored, write_line_table(writer), values);
	if (name == DW_AT_addr_base)
		return put_offset(stored, write_addresses(writer), values);
	if (name == DW_AT_str_offsets_base)
		return put_offset(stored,
				  new_section(writer->sections, DEBUG_STR_OFFSETS)->len +
					  header_size(unit),
				  values);
	if (name == DW_AT_rnglists_base || name == DW_AT_loclists_base)
		return put_offset(
			stored,
			list_writer_table(&writer->lists, name == DW_AT_loclists_base)->base,
			values);

	const uint8_t *bytes = stored->value.bytes;
	bool dangles = dwarf_is_expression(stored)
			       ? dwarf_expression_names_entry(
					 (DwarfCursor){bytes, bytes + stored->value.number, false},
					 unit->format)
			       : class == VALUE_SECTION_OFFSET && name != DW_AT_GNU_addr_base &&
					 name != DW_AT_GNU_ranges_base;
	return dangles ? LEFT_OUT : put_as_stored(stored, values);
}

static uint64_t code_of(const Writer *writer, const GByteArray *abbreviation)
{
	g_autoptr(GBytes) key = g_bytes_new(abbreviation->data, abbreviation->len);
	guint code = GPOINTER_TO_UINT(g_hash_table_lookup(writer->codes, key));
	if (code)
		return code;
	GByteArray *table = new_section(writer->sections, DEBUG_ABBREV);
	code = g_hash_table_size(writer->codes) + 1;
	g_hash_table_insert(writer->codes, g_bytes_ref(key), GUINT_TO_POINTER(code));
	put_uleb(table, code);
	g_byte_array_append(table, abbreviation->data, abbreviation->len);
	put_fixed(table, 0, 2);
	return code;
}

static void write_entry(Writer *writer, const DwarfEntry *entry, bool has_children)
{
	g_autoptr(GByteArray) abbreviation = g_byte_array_new();
	g_autoptr(GByteArray) values = g_byte_array_new();
	guint first_fixup = writer->fixups->len;
	put_uleb(abbreviation, entry->abbreviation->tag);
	put_fixed(abbreviation, has_children, 1);
	for (guint i = 0; i < entry->abbreviation->count; i++) {
		const DwarfAttribute *attribute = entry->values[i].attribute;
		uint32_t form = put_value(writer, entry, &entry->values[i], values);
		if (form == LEFT_OUT)
			continue;
		put_uleb(abbreviation, attribute->name);
		put_uleb(abbreviation, form);
		if (form == DW_FORM_implicit_const)
			put_sleb(abbreviation, attribute->constant);
	}
	g_hash_table_insert(writer->new_offsets, entry_key(entry_offset(writer->unit, entry)),
			    entry_key(writer->out->len));
	put_uleb(writer->out, code_of(writer, abbreviation));
	for (guint i = first_fixup; i < writer->fixups->len; i++)
		g_array_index(writer->fixups, Fixup, i).place += writer->out->len;
	g_byte_array_append(writer->out, values->data, values->len);
}

/* Each is written when the next is known, which tells whether it has children. */
static void write_entries(Writer *writer)
{
	const DwarfUnit *unit = writer->unit;
	DwarfCursor cursor = unit->entries, waiting = cursor;
	DwarfEntry entry, earlier;
	guint depth = 0, waiting_depth = 0;
	for (bool has_more = true, is_first = true; has_more; is_first = false) {
		has_more = next_entry_at_depth(unit, &cursor, &entry, &depth);
		guint own_depth = has_more ? depth : 0;
		depth += has_more && entry.abbreviation->has_children;
		if (is_first ||
		    (has_more && !g_hash_table_contains(writer->subset->kept_entries,
							entry_key(entry_offset(unit, &entry)))))
			continue;
		if (dwarf_next_entry(unit, &waiting, &earlier))
			write_entry(writer, &earlier, own_depth > waiting_depth);
		for (; waiting_depth > own_depth; waiting_depth--)
			put_fixed(writer->out, 0, 1);
		waiting.at = has_more ? entry.start : waiting.end;
		waiting_depth = own_depth;
	}
	writer->has_failed |= cursor.has_failed;
}

static void write_string_offsets(const Writer *writer)
{
	unsigned size = writer->unit->format.offset_size;
	GByteArray *out = new_section(writer->sections, DEBUG_STR_OFFSETS);
	if (size == 8)
		put_fixed(out, UINT32_MAX, 4);
	put_fixed(out, 4 + (uint64_t)writer->string_offsets->len * size, size);
	put_fixed(out, 5, 4); /* The version, and padding. */
	for (guint i = 0; i < writer->string_offsets->len; i++)
		put_fixed(out, g_array_index(writer->string_offsets, uint64_t, i), size);
}

/* The header keeps its size. In a type unit it ends with the offset of the type. */
static void write_header(Writer *writer)
{
	const DwarfUnit *unit = writer->unit;
	unsigned size = unit->format.offset_size, length_size = size == 8 ? 12 : 4;
	put_cursor(writer->out, (DwarfCursor){unit->start, unit->entries.at, false});
	store_fixed(writer->out->data + writer->start + length_size +
			    (unit->format.version >= 5 ? 4 : 2),
		    new_section(writer->sections, DEBUG_ABBREV)->len, size);
	if (!unit->is_type_unit)
		return;
	uint64_t type =
		unit->offset +
		dwarf_fixed(&(DwarfCursor){unit->entries.at - size, unit->entries.at, false}, size);
	if (!g_hash_table_contains(writer->subset->kept_entries, entry_key(type)))
		type = unit->offset + (uint64_t)(unit->entries.at - unit->start);
	g_array_append_vals(
		writer->fixups,
		&(Fixup){writer->out, writer->out->len - size, size, type, writer->start}, 1);
}

static void write_unit(Writer *writer, const DwarfUnit *unit)
{
	NewSections *sections = writer->sections;
	UnitView view = unit_view(sections->old, unit);
	g_autoptr(GArray) string_offsets = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	g_autoptr(GHashTable) codes = g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
							    (GDestroyNotify)g_bytes_unref, NULL);
	bool is_in_info = unit->offset < dwarf_left(&sections->old->of[DEBUG_INFO]);
	writer->unit = unit;
	writer->out = new_section(sections, is_in_info ? DEBUG_INFO : DEBUG_TYPES);
	writer->start = writer->out->len;
	writer->lists = (ListWriter){.view = &view, .sections = sections, .main = sections};
	writer->codes = codes;
	writer->string_offsets = string_offsets;

	write_header(writer);
	write_entries(writer);
	unsigned size = unit->format.offset_size;
	guint length = writer->start + (size == 8 ? 4 : 0);
	store_fixed(writer->out->data + length, writer->out->len - length - size, size);
	put_fixed(new_section(sections, DEBUG_ABBREV), 0, 1);
	list_writer_finish(&writer->lists);
	if (unit->string_base != DWARF_NO_OFFSET)
		write_string_offsets(writer);
	writer->lists.view = NULL;
}

bool debug_subset_write(const DebugSubset *subset, NewSections *sections)
{
	g_autoptr(GArray) kept = g_array_new(FALSE, FALSE, sizeof(DwarfUnit));
	for (guint i = 0; i < subset->kept_units->len; i++) {
		const DwarfUnit *unit = subset->kept_units->pdata[i];
		g_array_append_vals(kept, unit, 1);
		/* Before DWARF 5, a .dwo file has offsets into these. */
		if (unit->split_name && unit->format.version < 5) {
			new_section_from_old(sections, DEBUG_ADDR);
			new_section_from_old(sections, DEBUG_RANGES);
		}
	}
	g_autoptr(DwarfLines) lines =
		dwarf_lines_read(&(DwarfUnits){sections->old, kept, subset->units->tables});
	g_autoptr(GHashTable) new_offsets = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) line_tables = g_hash_table_new(NULL, NULL);
	g_autoptr(GArray) fixups = g_array_new(FALSE, FALSE, sizeof(Fixup));
	Writer writer = {subset, sections, lines, new_offsets, line_tables, .fixups = fixups};
	for (guint i = 0; i < subset->kept_units->len && !writer.has_failed; i++)
		write_unit(&writer, subset->kept_units->pdata[i]);
	for (guint i = 0; i < fixups->len; i++) {
		const Fixup *fixup = &g_array_index(fixups, Fixup, i);
		store_fixed(fixup->section->data + fixup->place,
			    offset_in(new_offsets, fixup->target) - fixup->base, fixup->size);
	}
	return !writer.has_failed;
}
