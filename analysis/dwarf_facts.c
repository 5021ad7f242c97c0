#include "analysis/dwarf_facts.h"

#include "analysis/dwarf_reader.h"

typedef struct {
	uint64_t start;
	uint64_t end;
	unsigned unit;
} CodeRange;

/* From the line program, since clang writes no .debug_aranges. */
static void add_code_ranges(DwarfReader *reader, unsigned unit, GArray *ranges)
{
	bool damaged = false, open = false;
	Dwarf_Line *rows = NULL;
	Dwarf_Signed count = 0;
	Dwarf_Line_Context lines = dwarf_reader_lines(reader, &damaged);
	if (!lines)
		return;
	dwarf_reader_note(reader,
			  dwarf_srclines_from_linecontext(lines, &rows, &count, &reader->error));
	CodeRange range = {.unit = unit};
	for (Dwarf_Signed i = 0; i < count; i++) {
		Dwarf_Addr address = 0;
		Dwarf_Bool last = false;
		dwarf_reader_note(reader, dwarf_lineaddr(rows[i], &address, &reader->error));
		dwarf_reader_note(reader, dwarf_lineendsequence(rows[i], &last, &reader->error));
		if (!open)
			range.start = address;
		range.end = address;
		open = !last;
		if (last && range.start) /* The linker leaves discarded code at 0. */
			g_array_append_val(ranges, range);
	}
	dwarf_srclines_dealloc_b(lines);
}

static void count_unit(DwarfReader *reader, DwarfFacts *facts)
{
	DwarfFileTable files;
	facts->units++;
	if (reader->version <= DWARF_NEWEST_VERSION)
		facts->units_by_version[reader->version]++;
	facts->dwarf64_units += reader->dwarf64;
	facts->split_units += reader->skeleton;
	facts->type_units += reader->type_unit;
	if (reader->type_unit || !dwarf_reader_files(reader, &files) || !files.count)
		return;
	facts->file_tables++;
	facts->file_entries += (unsigned)files.count;
	if (files.main_file_twice)
		facts->duplicate_file_tables++;
	else if (reader->version >= 5)
		add_code_ranges(reader, ++facts->file_zero_tables, facts->file_zero_code);
}

static int compare_starts(gconstpointer left, gconstpointer right)
{
	const CodeRange *a = left, *b = right;
	return (a->start > b->start) - (a->start < b->start);
}

DwarfFacts *dwarf_facts_read(const char *path)
{
	g_autoptr(DwarfReader) reader = dwarf_reader_open(path);
	DwarfFacts *facts = g_new0(DwarfFacts, 1);
	facts->file_zero_code = g_array_new(FALSE, FALSE, sizeof(CodeRange));
	while (dwarf_reader_next(reader))
		count_unit(reader, facts);
	g_array_sort(facts->file_zero_code, compare_starts);
	facts->problem = g_strdup(reader->problem);
	return facts;
}

void dwarf_facts_free(DwarfFacts *facts)
{
	g_array_unref(facts->file_zero_code);
	g_free(facts->problem);
	g_free(facts);
}

static int locate_address(gconstpointer element, gconstpointer key)
{
	const CodeRange *range = element;
	uint64_t address = *(const uint64_t *)key;
	return (range->start > address) - (range->end <= address);
}

unsigned dwarf_file_zero_unit_at(const DwarfFacts *facts, uint64_t address)
{
	guint index = 0;
	if (!g_array_binary_search(facts->file_zero_code, &address, locate_address, &index))
		return 0;
	return g_array_index(facts->file_zero_code, CodeRange, index).unit;
}
