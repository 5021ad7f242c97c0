#include "mend/mend.h"

static const Mend *const mends[] = {&decompression_mend, &line_tables_mend, &profile_mend,
				    &profile_keys_mend,	 &cold_parent_mend, &relaxed_loads_mend};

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

const Mend *mend_for_warning(DefectKind kind)
{
	return defect_traits(kind)->mend ? mend_named(defect_traits(kind)->mend) : NULL;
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
