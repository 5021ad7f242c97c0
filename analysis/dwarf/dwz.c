#include "analysis/dwarf/dwz.h"

static const char *section_unknown_to_dwz(const ElfFile *file)
{
	static const char *const known[] = {
		"info",	       "abbrev",   "line",     "line_str",     "str",	       "loc",
		"loclists",    "ranges",   "rnglists", "types",	       "macro",	       "macinfo",
		"aranges",     "pubnames", "pubtypes", "gnu_pubnames", "gnu_pubtypes", "frame",
		"gdb_scripts", "sup",	   NULL};
	for (size_t i = 1; i < file->section_count; i++) {
		const ElfSection *section = &file->sections[i];
		const GElf_Shdr *header = &section->header;
		if (!g_str_has_prefix(section->name, ".debug_") || !header->sh_size ||
		    (header->sh_flags & (SHF_ALLOC | SHF_WRITE | SHF_EXECINSTR)))
			continue;
		if ((header->sh_flags & SHF_COMPRESSED) ||
		    !g_strv_contains(known, section->name + strlen(".debug_")))
			return section->name;
	}
	return NULL;
}

char *dwz_obstacle(const DwarfAudit *audit)
{
	const ElfFile *file = audit->units->sections->file;
	const char *section = section_unknown_to_dwz(file);
	if (!elf_section_named(file, ".debug_info"))
		return g_strdup("it has no .debug_info");
	if (section)
		return g_strdup_printf("dwz cannot read its section %s", section);
	if (audit->uses_indexes)
		return g_strdup("dwz does not know the indexed forms of DWARF 5");
	for (guint i = 0; i < audit->units->units->len; i++)
		if (dwarf_unit(audit->units, i)->format.offset_size == 8)
			return g_strdup("dwz does not read 64-bit DWARF");

	const Flaw *flaws = audit->flaws;
	if (flaws[FLAW_REFERENCE].count || flaws[FLAW_OPERAND].count)
		return g_strdup("its debug info has references that name no entry");
	if (flaws[FLAW_UNIT].count || flaws[FLAW_EXPRESSION].count)
		return g_strdup("some of its debug info cannot be read");
	return NULL;
}
