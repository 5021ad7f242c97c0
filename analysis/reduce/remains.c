#include "analysis/reduce/remains.h"

#include "analysis/dwarf/entries.h"
#include "analysis/dwarf/lines.h"
#include "analysis/reduce/aliases.h"

typedef struct {
	Remains remains;
	GHashTable *seen;
} Reader;

static void note(const Reader *reader, Strings *list, const char *text)
{
	if (text && g_hash_table_add(reader->seen, g_strdup(text)) && !name_is_made_up(text))
		strings_add(list, text);
}

static void read_functions(const Reader *reader, const Image *image, const Image *original)
{
	for (guint i = 0; i < image->routines->len; i++) {
		const Routine *routine = &g_array_index(image->routines, Routine, i);
		const char *name = image_symbol(image, routine->symbol)->name;
		if (!routine_has_body(image, routine))
			continue;
		g_hash_table_add(reader->seen, g_strdup(name));
		strings_add(reader->remains.functions, name);
		g_ptr_array_add(reader->remains.origins,
				image_describe(original, routine->address));
	}
}

static void read_symbols(const Reader *reader, const GArray *symbols)
{
	for (guint i = 0; i < symbols->len; i++) {
		const ElfSymbol *entry = &g_array_index(symbols, ElfSymbol, i);
		int type = GELF_ST_TYPE(entry->symbol.st_info);
		if (type != STT_SECTION)
			note(reader,
			     type == STT_FILE ? reader->remains.files : reader->remains.symbols,
			     entry->name);
	}
}

static void read_debug_info(const Reader *reader, const char *path)
{
	g_autoptr(DwarfSections) sections = dwarf_sections_open(path, NULL);
	g_autoptr(DwarfUnits) units = sections ? dwarf_units_read(sections) : NULL;
	g_autoptr(DwarfLines) lines = units ? dwarf_lines_read(units) : NULL;
	for (guint i = 0; units && i < units->units->len; i++) {
		const DwarfUnit *unit = dwarf_unit(units, i);
		const LineTable *table = dwarf_line_table(lines, unit);
		if (!unit->table)
			continue;
		note(reader, reader->remains.files, unit->name);
		note(reader, reader->remains.files, unit->folder);
		note(reader, reader->remains.files, unit->split_name);
		for (guint f = 0; table && f < table->folders->len; f++)
			note(reader, reader->remains.files, table->folders->pdata[f]);
		for (guint f = 0; table && f < table->files->len; f++)
			note(reader, reader->remains.files, line_table_file(table, f)->path);
		DwarfCursor cursor = unit->entries;
		for (DwarfEntry entry; dwarf_next_entry(unit, &cursor, &entry);)
			for (guint v = 0; v < entry.abbreviation->count; v++)
				note(reader, reader->remains.strings,
				     dwarf_string(sections, unit, entry.values[v].value));
	}
}

/* As strings(1) finds them. In code and in tables of numbers they would be noise. */
static void read_strings(const Reader *reader, const ElfFile *file, const ElfSection *section)
{
	enum { SHORTEST = 4 };
	const GElf_Shdr *header = &section->header;
	const char *bytes = (const char *)elf_bytes(file, header->sh_offset, header->sh_size);
	bool has_text =
		header->sh_type == SHT_NOTE ||
		(header->sh_type == SHT_STRTAB && (header->sh_flags & SHF_ALLOC)) ||
		(header->sh_type == SHT_PROGBITS &&
		 !(header->sh_flags & (SHF_EXECINSTR | SHF_COMPRESSED)) &&
		 !text_matches(section->name, "^\\.(?:eh_frame|debug_(?!str$)|got|gcc_except)"));
	for (uint64_t start = 0, at = 0; has_text && bytes && at <= header->sh_size; at++) {
		if (at < header->sh_size && (g_ascii_isprint(bytes[at]) || bytes[at] == '\t'))
			continue;
		g_autofree char *text =
			at - start >= SHORTEST ? g_strndup(bytes + start, at - start) : NULL;
		note(reader, reader->remains.strings, text);
		start = at + 1;
	}
}

Remains remains_read(const char *path, const Image *image, const Image *original)
{
	const ElfFile *file = image->file;
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	Reader reader = {
		{strings_new(), strings_new(), strings_new(), strings_new(), strings_new()}, seen};
	read_functions(&reader, image, original);
	read_symbols(&reader, image->symbols);
	read_symbols(&reader, image->dynamic_symbols);
	read_debug_info(&reader, path);
	for (size_t i = 1; i < file->section_count; i++) {
		if (!section_name_is_standard(file->sections[i].name))
			note(&reader, reader.remains.symbols, file->sections[i].name);
		read_strings(&reader, file, &file->sections[i]);
	}
	return reader.remains;
}

void remains_clear(Remains *remains)
{
	g_clear_pointer(&remains->functions, g_ptr_array_unref);
	g_clear_pointer(&remains->origins, g_ptr_array_unref);
	g_clear_pointer(&remains->symbols, g_ptr_array_unref);
	g_clear_pointer(&remains->strings, g_ptr_array_unref);
	g_clear_pointer(&remains->files, g_ptr_array_unref);
}

GVariant *remains_to_variant(const Remains *remains)
{
	return g_variant_new(
		"(@aay@aay@aay@aay@aay)", strings_to_variant(remains->functions),
		strings_to_variant(remains->origins), strings_to_variant(remains->symbols),
		strings_to_variant(remains->strings), strings_to_variant(remains->files));
}

static Strings *list_at(GVariant *variant, size_t index)
{
	g_autoptr(GVariant) list = g_variant_get_child_value(variant, index);
	return strings_from_variant(list);
}

Remains remains_from_variant(GVariant *variant)
{
	return (Remains){list_at(variant, 0), list_at(variant, 1), list_at(variant, 2),
			 list_at(variant, 3), list_at(variant, 4)};
}
