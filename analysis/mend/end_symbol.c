/* BOLT moves _end to the end of its new code and makes it absolute, even where it is exported. */

#include "analysis/mend/output.h"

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

static void restore(const Mender *mender, uint32_t type, const GElf_Sym *wanted)
{
	GElf_Sym symbol;
	guint index = find_end(mender->output, type, &symbol);
	if (!index)
		return;
	symbol.st_shndx = wanted->st_shndx;
	symbol.st_value = wanted->st_value;
	uint64_t table = elf_section_of_type(mender->output, type)->header.sh_offset;
	elf_edit_patch(mender->edit, table + index * sizeof symbol, &symbol, sizeof symbol);
}

static char *apply(Mender *mender)
{
	GElf_Sym wanted, found;
	if (!find_end(mender->input, SHT_DYNSYM, &wanted) ||
	    !find_end(mender->output, SHT_DYNSYM, &found))
		return NULL;
	wanted.st_shndx = renumbered(mender->input, mender->output, wanted.st_shndx);
	if (wanted.st_shndx == SHN_UNDEF ||
	    (wanted.st_shndx == found.st_shndx && wanted.st_value == found.st_value))
		return NULL;

	restore(mender, SHT_DYNSYM, &wanted);
	restore(mender, SHT_SYMTAB, &wanted);
	return g_strdup_printf("put _end back at the end of the data, 0x%" G_GINT64_MODIFIER "x",
			       wanted.st_value);
}

const OutputMend end_symbol_mend = {"end-symbol", "the symbol _end", PART_DYNAMIC, .apply = apply};
