/* As BOLT does under -remove-symtab: the table goes, and its strings stay as an empty section. */
#include "analysis/mend/output.h"

static char *apply(Mender *mender)
{
	const ElfFile *output = mender->output;
	const ElfSection *table = elf_section_of_type(output, SHT_SYMTAB);
	if (!table)
		return NULL;
	size_t strings = table->header.sh_link;
	elf_edit_section(mender->edit, (size_t)(table - output->sections))->is_removed = true;
	if (strings < output->section_count && strings != output->header.e_shstrndx)
		elf_edit_set_contents(mender->edit, strings, g_bytes_new(NULL, 0));
	if (mender->request->bolt_major && mender->request->bolt_major < 19)
		mender->edit->table_alignment = sizeof(Elf64_Shdr);
	return g_strdup("removed the symbol table");
}

const OutputMend symbol_removal = {"remove-symtab", "symbol table", 0, .apply = apply};
