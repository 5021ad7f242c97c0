#include "analysis/dwarf/sections.h"

#include "analysis/elf/decompress.h"

static const char *const names[DEBUG_SECTION_COUNT] = {
	[DEBUG_INFO] = "info",
	[DEBUG_TYPES] = "types",
	[DEBUG_ABBREV] = "abbrev",
	[DEBUG_LINE] = "line",
	[DEBUG_STR] = "str",
	[DEBUG_LINE_STR] = "line_str",
	[DEBUG_STR_OFFSETS] = "str_offsets",
	[DEBUG_ADDR] = "addr",
	[DEBUG_LOC] = "loc",
	[DEBUG_LOCLISTS] = "loclists",
	[DEBUG_RANGES] = "ranges",
	[DEBUG_RNGLISTS] = "rnglists",
};

static GBytes *contents_of(const ElfFile *file, const char *name)
{
	g_autofree char *plain = g_strconcat(".debug_", name, NULL);
	g_autofree char *packed = g_strconcat(".zdebug_", name, NULL);
	const ElfSection *section = elf_section_named(file, plain);
	if (!section)
		section = elf_section_named(file, packed);
	return section ? elf_debug_contents(file, section) : NULL;
}

DwarfSections *dwarf_sections_open(const char *path, GError **error)
{
	static const uint8_t nothing[1];
	ElfFile *file = elf_file_open(path, error);
	if (!file)
		return NULL;

	DwarfSections *sections = g_new0(DwarfSections, 1);
	sections->file = file;
	sections->contents = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
	for (DebugSection i = 0; i < DEBUG_SECTION_COUNT; i++) {
		GBytes *contents = contents_of(file, names[i]);
		gsize size = 0;
		const uint8_t *bytes = contents ? g_bytes_get_data(contents, &size) : NULL;
		sections->of[i] = bytes ? (DwarfCursor){bytes, bytes + size, false}
					: (DwarfCursor){nothing, nothing, false};
		if (contents)
			g_ptr_array_add(sections->contents, contents);
	}
	return sections;
}

void dwarf_sections_free(DwarfSections *sections)
{
	g_ptr_array_unref(sections->contents);
	elf_file_close(sections->file);
	g_free(sections);
}
