/*
 * BOLT writes all IRELATIVE relocations to the PLT's table, which overflows if the linker put some
 * elsewhere too. Those pass for RELATIVE while BOLT runs.
 */
#include <string.h>

#include "analysis/code/relocation_tables.h"
#include "analysis/elf/loaded.h"
#include "mend/mend.h"

static uint32_t relative_type(const ElfFile *file)
{
	return file->header.e_machine == EM_X86_64    ? R_X86_64_RELATIVE
	       : file->header.e_machine == EM_AARCH64 ? R_AARCH64_RELATIVE
						      : R_RISCV_RELATIVE;
}

static bool is_resolver(const ElfFile *file, const Elf64_Rela *entry)
{
	return elf_relocation_kind(file, ELF64_R_TYPE(entry->r_info)).role == RELOCATION_RESOLVER;
}

/* Returns whether there are any. `edit` is NULL only to ask that. */
static bool hide_outside_plt(const ElfFile *file, ElfEdit *edit)
{
	g_autoptr(GArray) calls = elf_loaded_plt_relocations(file, NULL);
	g_autoptr(GArray) tags = elf_loaded_dynamic(file);
	bool plt_has_any = false, has_any = false;
	for (guint i = 0; i < calls->len; i++)
		plt_has_any |= is_resolver(file, &g_array_index(calls, Elf64_Rela, i));

	uint64_t table = elf_dynamic_value(tags, DT_RELA),
		 size = elf_dynamic_value(tags, DT_RELASZ);
	const uint8_t *bytes = plt_has_any ? elf_bytes_at_address(file, table, size) : NULL;
	for (uint64_t at = 0; bytes && at + sizeof(Elf64_Rela) <= size &&
			      table + at != elf_dynamic_value(tags, DT_JMPREL);
	     at += sizeof(Elf64_Rela)) {
		Elf64_Rela entry;
		memcpy(&entry, bytes + at, sizeof entry);
		if (!is_resolver(file, &entry))
			continue;
		has_any = true;
		entry.r_info = relative_type(file);
		if (edit)
			elf_edit_patch_loaded(edit, table + at, &entry, sizeof entry);
	}
	return has_any;
}

static bool find(const Inputs *inputs, Flaw *flaw)
{
	const char *input = inputs->command->input;
	g_autoptr(ElfFile) binary = inputs->elf ? elf_file_open(input, NULL) : NULL;
	if (!binary || !elf_is_native64(binary) || !hide_outside_plt(binary, NULL))
		return false;
	flaw->what = g_strdup_printf("IRELATIVE relocations in both tables of %s", input);
	flaw->cure = g_strdup_printf("keep each IRELATIVE relocation of %s in its table", input);
	return true;
}

static bool hide(ElfEdit *edit)
{
	return hide_outside_plt(edit->file, edit);
}

static bool write_copy(const char *source, const char *copy, GError **error)
{
	return mend_write_edited(source, copy, hide, error);
}

static void undo(const ElfFile *input, ElfEdit *output)
{
	g_autoptr(Pairing) pairing = pairing_new(input, output->file);
	g_autoptr(Moves) moves = pairing ? moves_new(pairing) : NULL;
	g_autoptr(GArray) words = moves ? relocation_tables_restore(moves) : NULL;
	for (guint i = 0; words && i < words->len; i++) {
		const Correction *word = &g_array_index(words, Correction, i);
		elf_edit_patch_loaded(output, word->address, &word->value, word->size);
	}
}

const Mend resolvers_mend = {"resolvers",  "IRELATIVE relocations", TARGET_BINARY,
			     .find = find, .write = write_copy,	    .needs_hazard = true,
			     .undo = undo};
