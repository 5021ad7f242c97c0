#include "analysis/elf/packaging.h"

static bool is_loaded(const GElf_Shdr *header)
{
	return (header->sh_flags & SHF_ALLOC) && header->sh_size;
}

static bool section_holds(const ElfFile *file, uint64_t address)
{
	for (size_t i = 1; i < file->section_count; i++) {
		const GElf_Shdr *header = &file->sections[i].header;
		if (is_loaded(header) && address - header->sh_addr < header->sh_size)
			return true;
	}
	return false;
}

/* They copy sections and nothing else, and put the program headers after the file's header. */
char *elf_strip_obstacle(const ElfFile *file)
{
	if (file->segment_count && file->header.e_phoff != file->header.e_ehsize)
		return g_strdup_printf("its program headers are at offset %#" G_GINT64_MODIFIER
				       "x, in no section",
				       file->header.e_phoff);
	if (file->header.e_entry && !section_holds(file, file->header.e_entry))
		return g_strdup("its entry point is in no section");
	return NULL;
}
