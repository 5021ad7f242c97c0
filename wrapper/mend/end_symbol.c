/* BOLT moves _end to the end of its new code and makes it absolute, even where it is exported. */
#include <unistd.h>

#include "analysis/elf_file.h"
#include "mend/output.h"

/* The index of the defined _end in a table, or 0. */
static guint find_end(const ElfFile *file, uint32_t type, GElf_Sym *found)
{
	g_autoptr(GArray) symbols = elf_symbols(file, type);
	for (guint i = 1; i < symbols->len; i++) {
		const ElfSymbol *entry = &g_array_index(symbols, ElfSymbol, i);
		if (entry->symbol.st_shndx != SHN_UNDEF && g_str_equal(entry->name, "_end")) {
			*found = entry->symbol;
			return i;
		}
	}
	return 0;
}

/* BOLT renumbers and renames sections. SHN_UNDEF when this one is gone. */
static uint16_t renumbered(const ElfFile *input, const ElfFile *output, uint16_t index)
{
	if (index == SHN_ABS)
		return index;
	if (index >= MIN(input->section_count, SHN_LORESERVE))
		return SHN_UNDEF;
	const GElf_Shdr *before = &input->sections[index].header;
	for (size_t i = 1; i < MIN(output->section_count, SHN_LORESERVE); i++) {
		const GElf_Shdr *after = &output->sections[i].header;
		if (after->sh_addr == before->sh_addr && after->sh_type == before->sh_type &&
		    after->sh_flags == before->sh_flags)
			return (uint16_t)i;
	}
	return SHN_UNDEF;
}

static bool restore(const ElfFile *output, int fd, uint32_t type, const GElf_Sym *wanted,
		    GError **error)
{
	GElf_Sym symbol;
	guint index = find_end(output, type, &symbol);
	if (!index)
		return true;
	symbol.st_shndx = wanted->st_shndx;
	symbol.st_value = wanted->st_value;
	uint64_t table = elf_section_of_type(output, type)->header.sh_offset;
	return elf_write_at(fd, &symbol, sizeof symbol, table + index * sizeof symbol, error);
}

static char *apply(const MendedOutput *files, GError **error)
{
	g_autoptr(ElfFile) input = elf_file_open(files->input, NULL);
	g_autoptr(ElfFile) output = elf_file_open(files->output, NULL);
	GElf_Sym wanted, found;
	if (!input || !output || !elf_is_native64(output) ||
	    !find_end(input, SHT_DYNSYM, &wanted) || !find_end(output, SHT_DYNSYM, &found))
		return NULL;
	wanted.st_shndx = renumbered(input, output, wanted.st_shndx);
	if (wanted.st_shndx == SHN_UNDEF ||
	    (wanted.st_shndx == found.st_shndx && wanted.st_value == found.st_value))
		return NULL;

	int fd = elf_open_with_size(files->output, output->size, error);
	if (fd < 0)
		return NULL;
	bool written = restore(output, fd, SHT_DYNSYM, &wanted, error) &&
		       restore(output, fd, SHT_SYMTAB, &wanted, error);
	close(fd);
	return written ? g_strdup_printf("put _end back at the end of the data, "
					 "0x%" G_GINT64_MODIFIER "x",
					 wanted.st_value)
		       : NULL;
}

const OutputMend end_symbol_mend = {"end-symbol", "restore the exported _end",
				    (const char *const[]){"end-symbol", NULL}, apply};
