#include "analysis/mend/output.h"

#include "analysis/elf/headers.h"
#include "support/threads.h"

/* Ends with NULL. */
static const OutputMend *const mends[] = {
	&words_mend,	       &link_registers_mend,
	&unwind_mend,	       &debug_info_mend,
	&end_symbol_mend,      &plt_order_mend,
	&program_headers_mend, &section_order_mend,
	&symbol_removal,       NULL,
};

const OutputMend *output_mend_named(const char *id)
{
	const OutputMend *const *mend = mends;
	while (*mend && !g_str_equal((*mend)->id, id))
		mend++;
	return *mend;
}

const OutputMend *output_mend_for(DefectKind kind)
{
	return defect_traits(kind)->mend ? output_mend_named(defect_traits(kind)->mend) : NULL;
}

const OutputMend *output_mend_of(const Defect *defect)
{
	const OutputMend *mend = output_mend_for(defect->kind);
	bool needs_corrections = mend == &words_mend || defect->kind == DEFECT_EXCEPTIONS;
	return needs_corrections && !defect->is_corrected ? NULL : mend;
}

bool output_mends_apply(const Strings *ids, const MendRequest *request, const char *path,
			Strings *applied, Strings *deeds, GError **error)
{
	g_autoptr(ElfFile) input = elf_file_open(request->input, NULL);
	g_autoptr(ElfFile) output = elf_file_open(request->output, NULL);
	g_autoptr(ElfEdit) edit =
		input && output && elf_is_native64(input) ? elf_edit_new(output) : NULL;
	Mender mender = {request, input, output, edit, false, NULL};
	Future prepared[G_N_ELEMENTS(mends)] = {0};
	for (size_t i = 0; edit && mends[i]; i++)
		if (mends[i]->prepare && strings_contain(ids, mends[i]->id))
			prepared[i] = future_start(mends[i]->prepare, (gpointer)request);
	for (const OutputMend *const *mend = mends; edit && *mend; mend++) {
		mender.prepared = future_wait(&prepared[mend - mends]);
		char *deed = strings_contain(ids, (*mend)->id) ? (*mend)->apply(&mender) : NULL;
		if (!deed)
			continue;
		strings_add(applied, (*mend)->id);
		g_ptr_array_add(deeds, deed);
	}
	if (!edit || !applied->len)
		return true;

	bool has_grown = edit->segments->len > output->segment_count;
	if ((has_grown || mender.wants_headers_first) && !elf_headers_put_first(edit)) {
		g_ptr_array_set_size(applied, 0);
		g_ptr_array_set_size(deeds, 0);
		return true;
	}
	return elf_edit_write(edit, path, error);
}
