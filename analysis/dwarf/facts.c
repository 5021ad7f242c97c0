#include "analysis/dwarf/facts.h"

#include "analysis/dwarf/lines.h"

typedef struct {
	uint64_t start;
	uint64_t end;
	unsigned unit;
} CodeRange;

/* `numbers` receives the table, if its main file is file 0 alone. */
static void count_unit(const DwarfUnit *unit, const LineTable *table, GHashTable *numbers,
		       DwarfFacts *facts)
{
	unsigned version = unit->format.version;
	facts->units++;
	facts->units_by_version[MIN(version, DWARF_NEWEST_VERSION)]++;
	facts->dwarf64_units += unit->format.offset_size == 8;
	facts->split_units += unit->split_name != NULL;
	facts->type_units += unit->is_type_unit;
	if (unit->is_type_unit || !table || !table->is_readable || !table->files->len)
		return;
	facts->file_tables++;
	facts->file_entries += table->files->len - (table->format.version < 5);
	if (version >= 5 && table->repeats_first_file)
		facts->duplicate_file_tables++;
	else if (version >= 5)
		g_hash_table_insert(numbers, (gpointer)table,
				    GUINT_TO_POINTER(++facts->file_zero_tables));
}

static void count_units(const DwarfSections *sections, DwarfFacts *facts)
{
	g_autoptr(DwarfUnits) units = dwarf_units_read(sections);
	g_autoptr(DwarfLines) lines = dwarf_lines_read(units);
	g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
	for (guint i = 0; i < units->units->len; i++) {
		const DwarfUnit *unit = dwarf_unit(units, i);
		const LineTable *table = unit->table ? dwarf_line_table(lines, unit) : NULL;
		if (unit->table)
			count_unit(unit, table, numbers, facts);
		if (!facts->problem && (!unit->table || (table && !table->is_readable)))
			facts->problem =
				g_strdup_printf("the %s at 0x%" G_GINT64_MODIFIER "x is damaged",
						table ? "line table" : "unit",
						table ? table->offset : unit->offset);
	}
	/* From the line programs, since clang writes no .debug_aranges. */
	for (guint i = 0; i < lines->sequences->len; i++) {
		const LineSequence *sequence = &g_array_index(lines->sequences, LineSequence, i);
		CodeRange range = {sequence->start, sequence->end,
				   GPOINTER_TO_UINT(g_hash_table_lookup(numbers, sequence->table))};
		if (range.unit)
			g_array_append_val(facts->file_zero_code, range);
	}
}

DwarfFacts *dwarf_facts_read(const char *path)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(DwarfSections) sections = dwarf_sections_open(path, &error);
	DwarfFacts *facts = g_new0(DwarfFacts, 1);
	facts->file_zero_code = g_array_new(FALSE, FALSE, sizeof(CodeRange));
	if (sections)
		count_units(sections, facts);
	if (!facts->units && !facts->problem)
		facts->problem =
			g_strdup(error ? error->message : "it has no unit that can be read");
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
