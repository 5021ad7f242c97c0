#include "mend/mend.h"

#include <stdio.h>

#include "support/error.h"
#include "support/files.h"

static const Mend *const mends[] = {
	&decompression_mend, &line_tables_mend, &profile_mend,
	&profile_keys_mend,  &cold_parent_mend, &relaxed_loads_mend,
	&notrack_mend,	     &resolvers_mend,	&withheld_debug_info_mend};

const Mend *mend_named(const char *id)
{
	for (size_t i = 0; i < G_N_ELEMENTS(mends); i++)
		if (g_str_equal(mends[i]->id, id))
			return mends[i];
	return NULL;
}

void mends_find_flaws(const Inputs *inputs, GArray *flaws)
{
	for (size_t i = 0; i < G_N_ELEMENTS(mends); i++) {
		Flaw flaw = {0};
		if (!mends[i]->find(inputs, &flaw))
			continue;
		flaw.mend = g_strdup(mends[i]->id);
		g_array_append_val(flaws, flaw);
	}
}

void mends_find_certain(const Command *command, const ElfFile *binary, Strings *ids)
{
	for (size_t i = 0; i < G_N_ELEMENTS(mends); i++) {
		const Mend *mend = mends[i];
		if (mend->is_certain &&
		    (!mend->flag || arguments_enable(command->arguments, mend->flag)) &&
		    mend->is_certain(binary, command->input))
			strings_add(ids, mend->id);
	}
}

bool mend_write_edited(const char *source, const char *copy, bool (*change)(ElfEdit *edit),
		       GError **error)
{
	g_autoptr(ElfFile) file = elf_file_open(source, error);
	if (!file)
		return false;
	g_autoptr(ElfEdit) edit = elf_edit_new(file);
	if (!edit || !change(edit))
		return fail(error, "%s cannot be edited", source);
	return elf_edit_write_patched(edit, copy, error);
}

bool mends_withhold_debug_info(const Strings *ids)
{
	return strings_contain(ids, withheld_debug_info_mend.id);
}

bool mends_need_undoing(const Strings *ids)
{
	for (guint i = 0; i < ids->len; i++)
		if (mend_named(ids->pdata[i])->undo)
			return true;
	return false;
}

bool mends_undo(const Strings *ids, const char *input, const char *output, const char *path,
		GError **error)
{
	g_autoptr(ElfFile) before = mends_need_undoing(ids) ? elf_file_open(input, NULL) : NULL;
	g_autoptr(ElfFile) after = before ? elf_file_open(output, NULL) : NULL;
	g_autoptr(ElfEdit) edit = after ? elf_edit_new(after) : NULL;
	remove(path);
	if (!edit)
		return file_copy(output, path, error);
	for (guint i = 0; i < ids->len; i++) {
		const Mend *mend = mend_named(ids->pdata[i]);
		if (mend->undo)
			mend->undo(before, edit);
	}
	return elf_edit_write_patched(edit, path, error);
}
