/*
 * The new tables follow the old ones, and only the units are led to them. What else refers to an
 * old table (.debug_macro, relocations) stays right, since no file changes its number.
 */
#include "analysis/dwarf/line_copy.h"

#include "analysis/dwarf/respell.h"

/* A GByteArray holds 4 GiB, and a table can grow several times over. */
enum { LARGEST_SECTION = 1 << 29 };

typedef struct {
	const DwarfSections *sections;
	GByteArray *contents;
	const LineStrings *strings;
	GHashTable *offsets; /* From a LineTable to its new place. */
	uint64_t allowance;
	unsigned respelled;
} NewTables;

static bool refuse(GError **error, const char *why)
{
	g_set_error_literal(error, ANALYSIS_ERROR, 0, why);
	return false;
}

/* One that stays as it is moves too: BOLT takes all up to the next table in use as part of it. */
static void add_table(NewTables *tables, const DwarfUnit *unit, const LineTable *table)
{
	g_hash_table_insert(tables->offsets, (gpointer)table,
			    GUINT_TO_POINTER(tables->contents->len));
	if (line_table_append_respelled(tables->contents, tables->strings, tables->sections, unit,
					table, &tables->allowance)) {
		tables->respelled++;
		return;
	}
	uint8_t offset_size = 0;
	DwarfCursor cursor = dwarf_from(tables->sections->of[DEBUG_LINE], table->offset);
	const uint8_t *start = cursor.at;
	dwarf_contribution(&cursor, &offset_size);
	g_byte_array_append(tables->contents, start, (guint)(cursor.at - start));
}

static bool add_tables(NewTables *tables, const DwarfUnits *units, const DwarfLines *lines,
		       GError **error)
{
	/* A type unit shares the table of a unit that has the name. */
	for (int of_types = 0; of_types < 2; of_types++)
		for (guint i = 0; i < units->units->len; i++) {
			const DwarfUnit *unit = dwarf_unit(units, i);
			const LineTable *table = dwarf_line_table(lines, unit);
			if (!unit->table ||
			    (table && (!table->is_readable || !unit->line_table_at)))
				return refuse(error, "its debug info is damaged");
			if (tables->contents->len > 3U * LARGEST_SECTION)
				return refuse(error, "its line tables are too large");
			if (table && unit->is_type_unit == of_types &&
			    !g_hash_table_contains(tables->offsets, table))
				add_table(tables, unit, table);
		}
	return tables->respelled || refuse(error, "it has no DWARF 5 line table to rewrite");
}

static bool redirect_units(const NewTables *tables, const DwarfUnits *units,
			   const DwarfLines *lines, int fd, GError **error)
{
	const ElfFile *file = tables->sections->file;
	uintptr_t image = (uintptr_t)elf_bytes(file, 0, file->size);
	for (guint i = 0; i < units->units->len; i++) {
		const DwarfUnit *unit = dwarf_unit(units, i);
		const LineTable *table = dwarf_line_table(lines, unit);
		if (!table)
			continue;
		uint64_t place = (uintptr_t)unit->line_table_at - image;
		uint64_t offset = GPOINTER_TO_UINT(g_hash_table_lookup(tables->offsets, table));
		offset = GUINT64_TO_LE(offset);
		if (place >= file->size)
			return refuse(error, "its debug info is compressed");
		if (!elf_write_at(fd, &offset, unit->format.offset_size, place, error))
			return false;
	}
	return true;
}

bool dwarf_replace_line_tables(const char *path, int fd, GError **error)
{
	g_autoptr(DwarfSections) sections = dwarf_sections_open(path, error);
	if (!sections)
		return false;
	const ElfFile *file = sections->file;
	const ElfSection *section = elf_section_named(file, ".debug_line");
	uint64_t size = dwarf_left(&sections->of[DEBUG_LINE]);
	if (!section || MAX(size, dwarf_left(&sections->of[DEBUG_LINE_STR])) > LARGEST_SECTION)
		return refuse(error, "its line tables are missing or too large");

	g_autoptr(DwarfUnits) units = dwarf_units_read(sections);
	g_autoptr(DwarfLines) lines = dwarf_lines_read(units);
	g_autoptr(GByteArray) contents = g_byte_array_new();
	g_autoptr(GHashTable) offsets = g_hash_table_new(NULL, NULL);
	g_auto(LineStrings) strings = line_strings_read(sections);
	const ElfSection *names = elf_section_named(file, ".debug_line_str");
	NewTables tables = {sections,
			    contents,
			    &strings,
			    offsets,
			    MIN(256 * dwarf_allowance(sections, DEBUG_LINE), LARGEST_SECTION),
			    0};
	g_byte_array_append(contents, sections->of[DEBUG_LINE].at, (guint)size);
	return add_tables(&tables, units, lines, error) &&
	       redirect_units(&tables, units, lines, fd, error) &&
	       elf_move_section(file, section, contents, fd, error) &&
	       (!names || !strings.contents->len ||
		elf_move_section(file, names, strings.contents, fd, error));
}
