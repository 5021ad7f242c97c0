#include "analysis/dwarf/sections.h"

#include <dwarf.h>

#include "analysis/elf/decompress.h"

static const char *const names[DEBUG_SECTION_COUNT] = {
	[DEBUG_INFO] = ".debug_info",
	[DEBUG_TYPES] = ".debug_types",
	[DEBUG_ABBREV] = ".debug_abbrev",
	[DEBUG_LINE] = ".debug_line",
	[DEBUG_STR] = ".debug_str",
	[DEBUG_LINE_STR] = ".debug_line_str",
	[DEBUG_STR_OFFSETS] = ".debug_str_offsets",
	[DEBUG_ADDR] = ".debug_addr",
	[DEBUG_LOC] = ".debug_loc",
	[DEBUG_LOCLISTS] = ".debug_loclists",
	[DEBUG_RANGES] = ".debug_ranges",
	[DEBUG_RNGLISTS] = ".debug_rnglists",
	[DEBUG_ARANGES] = ".debug_aranges",
	[DEBUG_GDB_INDEX] = ".gdb_index",
	[DEBUG_MACRO] = ".debug_macro",
};

const char *dwarf_section_name(DebugSection section)
{
	return names[section];
}

static const ElfSection *linked_section(const ElfFile *file, DebugSection which)
{
	g_autofree char *packed = g_strconcat(".z", names[which] + 1, NULL);
	const ElfSection *section = elf_section_named(file, names[which]);
	return section ? section : elf_section_named(file, packed);
}

static bool starts_with_type_unit(const ElfFile *file, const ElfSection *section)
{
	g_autoptr(GBytes) contents = elf_debug_contents(file, section);
	gsize size = 0;
	const uint8_t *bytes = contents ? g_bytes_get_data(contents, &size) : NULL;
	uint8_t offset_size = 0;
	DwarfCursor unit = dwarf_contribution(
		&(DwarfCursor){bytes, bytes ? bytes + size : NULL, false}, &offset_size);
	return dwarf_fixed(&unit, 2) >= 5 && dwarf_fixed(&unit, 1) == DW_UT_split_type;
}

/* GCC gives each type unit a .debug_info.dwo of its own. */
static const ElfSection *split_section(const ElfFile *file, DebugSection which)
{
	g_autofree char *name = g_strconcat(names[which], ".dwo", NULL);
	for (const ElfSection *each = file->sections + file->section_count;
	     which == DEBUG_INFO && each-- > file->sections;)
		if (g_str_equal(each->name, name) && !starts_with_type_unit(file, each))
			return each;
	return elf_section_named(file, name);
}

static DwarfSections *open_by(const ElfSection *(*find)(const ElfFile *, DebugSection),
			      const char *path, GError **error)
{
	static const uint8_t nothing[1];
	ElfFile *file = elf_file_open(path, error);
	if (!file)
		return NULL;

	DwarfSections *sections = g_new0(DwarfSections, 1);
	sections->file = file;
	sections->contents = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
	for (DebugSection i = 0; i < DEBUG_SECTION_COUNT; i++) {
		sections->headers[i] = find(file, i);
		GBytes *contents = sections->headers[i]
					   ? elf_debug_contents(file, sections->headers[i])
					   : NULL;
		gsize size = 0;
		const uint8_t *bytes = contents ? g_bytes_get_data(contents, &size) : NULL;
		sections->of[i] = bytes ? (DwarfCursor){bytes, bytes + size, false}
					: (DwarfCursor){nothing, nothing, false};
		if (contents)
			g_ptr_array_add(sections->contents, contents);
	}
	return sections;
}

DwarfSections *dwarf_sections_open(const char *path, GError **error)
{
	return open_by(linked_section, path, error);
}

DwarfSections *dwarf_sections_open_split(const char *path)
{
	return open_by(split_section, path, NULL);
}

void dwarf_sections_free(DwarfSections *sections)
{
	g_ptr_array_unref(sections->contents);
	elf_file_close(sections->file);
	g_free(sections);
}
