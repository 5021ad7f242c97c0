#include "analysis/debug/lists.h"

#include "analysis/dwarf/locations.h"
#include "analysis/dwarf/put.h"

enum { ADDRESS_SIZE = 8 };

AddressTable address_table_read(const Translator *translator, const UnitView *view, uint64_t count)
{
	AddressTable table = {
		g_array_new(FALSE, FALSE, sizeof(uint64_t)),
		g_array_set_size(g_array_new(FALSE, TRUE, sizeof(bool)), (guint)count),
		g_hash_table_new(NULL, NULL),
		{0}};
	for (uint64_t i = 0; i < count; i++) {
		uint64_t old = dwarf_indexed_address(view, i);
		const Span *function =
			i < SMALL_INDEXES ? span_holding(translator->map->rewritten, old) : NULL;
		g_array_append_val(table.addresses, (uint64_t){translate_address(translator, old)});
		if (function && function->address != old)
			table.is_spare[i] = true;
	}
	return table;
}

void address_table_clear(AddressTable *table)
{
	g_array_unref(table->addresses);
	g_array_unref(table->is_claimed);
	g_hash_table_unref(table->indexes);
}

bool address_table_claim(AddressTable *table, uint64_t index, uint64_t address)
{
	if (index >= table->is_claimed->len)
		return false;
	if (!g_array_index(table->is_claimed, bool, index))
		g_array_index(table->addresses, uint64_t, index) = address;
	g_array_index(table->is_claimed, bool, index) = true;
	return g_array_index(table->addresses, uint64_t, index) == address;
}

static uint64_t index_of(AddressTable *table, uint64_t address)
{
	guint number =
		GPOINTER_TO_UINT(g_hash_table_lookup(table->indexes, GSIZE_TO_POINTER(address)));
	if (!number) {
		number = g_array_append_val(table->addresses, address)->len;
		g_hash_table_insert(table->indexes, GSIZE_TO_POINTER(address),
				    GUINT_TO_POINTER(number));
	}
	return number - 1;
}

uint64_t address_table_find_room(AddressTable *table, uint64_t address, bool must_be_small)
{
	for (guint i = 0; must_be_small && i < MIN(SMALL_INDEXES, table->is_claimed->len); i++)
		if (table->is_spare[i] && address_table_claim(table, i, address))
			return i;
	return index_of(table, address);
}

/* Its length is left 0. Returns where it starts. */
static guint put_header(GByteArray *section, DwarfFormat format)
{
	if (format.offset_size == 8)
		put_fixed(section, UINT32_MAX, 4);
	guint length = section->len;
	put_fixed(section, 0, format.offset_size);
	put_fixed(section, 5, 2);
	put_fixed(section, ADDRESS_SIZE, 2); /* And no segments. */
	return length;
}

static void end_contribution(const GByteArray *section, DwarfFormat format, guint length)
{
	store_fixed(section->data + length, section->len - length - format.offset_size,
		    format.offset_size);
}

uint64_t address_table_write(const AddressTable *table, DwarfFormat format, GByteArray *section)
{
	guint header = format.version >= 5 ? put_header(section, format) : 0, base = section->len;
	g_byte_array_append(section, (const uint8_t *)table->addresses->data,
			    table->addresses->len * ADDRESS_SIZE);
	if (format.version >= 5)
		end_contribution(section, format, header);
	return base;
}

const ListTable *list_writer_table(ListWriter *writer, bool of_locations)
{
	ListTable *table = &writer->tables[of_locations];
	DwarfFormat format = writer->view->unit->format;
	if (table->section)
		return table;
	if (format.version < 5) {
		table->section = of_locations ? new_section(writer->sections, DEBUG_LOC)
					      : new_section(writer->main, DEBUG_RANGES);
		return table;
	}
	table->section =
		new_section(writer->sections, of_locations ? DEBUG_LOCLISTS : DEBUG_RNGLISTS);
	table->header = put_header(table->section, format);
	uint64_t count = dwarf_list_count(writer->view, of_locations);
	put_fixed(table->section, count, 4);
	table->base = table->section->len;
	/* An index that nothing uses leads to an empty list. */
	for (uint64_t i = 0; i < count; i++)
		put_fixed(table->section, count * format.offset_size, format.offset_size);
	return table;
}

void list_writer_finish(ListWriter *writer)
{
	DwarfFormat format = writer->view->unit->format;
	for (size_t i = 0; format.version >= 5 && i < G_N_ELEMENTS(writer->tables); i++)
		if (writer->tables[i].section)
			end_contribution(writer->tables[i].section, format,
					 writer->tables[i].header);
}

static void translate_operand(const uint8_t *operand, void *data)
{
	uint64_t address = 0;
	memcpy(&address, operand, sizeof address);
	address = translate_address(data, address);
	memcpy((uint8_t *)operand, &address, sizeof address);
}

void expression_translate(const Translator *translator, DwarfFormat format, uint8_t *bytes,
			  size_t size)
{
	if (size > ADDRESS_SIZE)
		dwarf_visit_addresses((DwarfCursor){bytes, bytes + size, false}, format,
				      translate_operand, (void *)translator);
}

/* gdb reads only startx_length rightly in every .dwo file. */
static void put_range(ListWriter *writer, GByteArray *out, Span range, bool of_locations,
		      uint64_t *base)
{
	enum { FARTHEST = 1 << 21 };
	bool is_old = writer->view->unit->format.version < 5;
	if (is_old && !(writer->view->is_split && of_locations)) {
		put_fixed(out, range.address, ADDRESS_SIZE);
		put_fixed(out, range.address + range.size, ADDRESS_SIZE);
	} else if (writer->view->is_split) {
		put_fixed(out, DW_LLE_startx_length, 1);
		put_uleb(out, index_of(writer->addresses, range.address));
		is_old ? put_fixed(out, range.size, 4) : put_uleb(out, range.size);
	} else {
		if (!*base || range.address - *base > FARTHEST) {
			put_fixed(out, of_locations ? DW_LLE_base_address : DW_RLE_base_address, 1);
			put_fixed(out, *base = range.address, ADDRESS_SIZE);
		}
		put_fixed(out, DW_LLE_offset_pair, 1);
		put_uleb(out, range.address - *base);
		put_uleb(out, range.address + range.size - *base);
	}
}

static uint64_t put_list(ListWriter *writer, bool of_locations)
{
	GByteArray *out = list_writer_table(writer, of_locations)->section;
	DwarfFormat format = writer->view->unit->format;
	bool has_pairs = format.version < 5 && !(writer->view->is_split && of_locations);
	uint64_t offset = out->len, base = 0;
	if (has_pairs && writer->lacks_base) {
		put_fixed(out, UINT64_MAX, ADDRESS_SIZE);
		put_fixed(out, 0, ADDRESS_SIZE);
	}
	for (guint i = 0; i < writer->entries->len; i++) {
		const ListEntry *entry = &g_array_index(writer->entries, ListEntry, i);
		size_t size = dwarf_left(&entry->expression);
		if (entry->is_default)
			put_fixed(out, DW_LLE_default_location, 1);
		else
			put_range(writer, out, entry->range, of_locations, &base);
		if (!of_locations)
			continue;
		format.version < 5 ? put_fixed(out, size, 2) : put_uleb(out, size);
		put_cursor(out, entry->expression);
		expression_translate(writer->translator, format, out->data + out->len - size, size);
	}
	for (unsigned i = 0; i < (has_pairs ? 2 : 1); i++)
		put_fixed(out, 0, has_pairs ? ADDRESS_SIZE : 1);
	return offset;
}

static void add_entries(ListWriter *writer, ListEntry entry, const GArray *spans)
{
	for (guint i = 0; i < spans->len; i++) {
		entry.range = g_array_index(spans, Span, i);
		if (entry.range.address) /* A linker gives discarded code the address 0. */
			g_array_append_val(writer->entries, entry);
	}
}

uint64_t list_write_spans(ListWriter *writer, const GArray *spans)
{
	g_array_set_size(writer->entries, 0);
	add_entries(writer, (ListEntry){0}, spans);
	return put_list(writer, false);
}

/* An empty range tells gdb where an inlined call starts, or what a parameter is on entry. */
static bool read_translated(ListWriter *writer, DwarfList list)
{
	const AddressMap *map = writer->translator->map;
	g_array_set_size(writer->entries, 0);
	for (ListEntry entry; dwarf_list_next(&list, &entry);) {
		if (entry.is_default) {
			g_array_append_val(writer->entries, entry);
			continue;
		}
		address_map_range(map, entry.range, writer->spans);
		if (!entry.range.size)
			g_array_append_vals(writer->spans,
					    &(Span){address_map_start(map, entry.range.address), 0},
					    1);
		add_entries(writer, entry, writer->spans);
	}
	return !list.cursor.has_failed;
}

uint64_t list_translate(ListWriter *writer, const StoredValue *stored, uint64_t *views)
{
	DwarfList list = dwarf_list(writer->view, stored);
	gpointer key = (gpointer)list.cursor.at;
	const ListTable *table = list_writer_table(writer, list.has_expressions);
	uint64_t offset = views ? 0 : GPOINTER_TO_SIZE(g_hash_table_lookup(writer->written, key));
	if (!offset--) {
		if (!read_translated(writer, list))
			return DWARF_NO_OFFSET;
		/* A view tells rows at one address apart. No debugger reads them, so all are 0. */
		if (views)
			*views = table->section->len;
		for (guint i = 0; views && i < writer->entries->len; i++)
			put_fixed(table->section, 0, 2);
		offset = put_list(writer, list.has_expressions);
		if (!list.has_expressions)
			g_hash_table_insert(writer->written, key, GSIZE_TO_POINTER(offset + 1));
	}
	unsigned size = writer->view->unit->format.offset_size;
	if (stored->value.class == VALUE_LIST_INDEX)
		store_fixed(table->section->data + table->base + stored->value.number * size,
			    offset - table->base, size);
	return offset;
}
