/* Writes what the checks know that pointers, relocations and other data should have been. */
#include "analysis/mend/output.h"

static char *apply(Mender *mender)
{
	g_autoptr(GArray) words = verification_corrections(mender->request->verification, true);
	unsigned count = 0;
	for (guint i = 0; i < words->len; i++) {
		const Correction *word = &g_array_index(words, Correction, i);
		count += elf_edit_patch_loaded(mender->edit, word->address, &word->value,
					       MIN(word->size, sizeof word->value));
	}
	return count ? g_strdup_printf("put %u word%s of pointers, relocations and data right",
				       count, plural(count))
		     : NULL;
}

const OutputMend words_mend = {"words", "pointers and relocations", PART_CODE | PART_DYNAMIC,
			       .apply = apply};
