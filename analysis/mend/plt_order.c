/* BOLT sorts the PLT's relocations by their places, though the stubs know them by number. */
#include <string.h>

#include "analysis/elf/loaded.h"
#include "analysis/mend/output.h"

/* The output's relocations in the input's order. NULL unless both relocate the same places. */
static GArray *reordered(const GArray *before, const GArray *after)
{
	g_autoptr(GHashTable) by_place = g_hash_table_new(g_int64_hash, g_int64_equal);
	for (guint i = 0; i < after->len; i++)
		g_hash_table_add(by_place, &g_array_index(after, Elf64_Rela, i));

	g_autoptr(GArray) ordered = g_array_new(FALSE, FALSE, sizeof(Elf64_Rela));
	for (guint i = 0; i < before->len; i++) {
		gpointer found = NULL;
		if (!g_hash_table_steal_extended(by_place, &g_array_index(before, Elf64_Rela, i),
						 &found, NULL))
			return NULL;
		g_array_append_vals(ordered, found, 1);
	}
	return ordered->len == after->len ? g_steal_pointer(&ordered) : NULL;
}

static char *apply(Mender *mender)
{
	uint64_t offset = 0;
	g_autoptr(GArray) before = elf_loaded_plt_relocations(mender->input, NULL);
	g_autoptr(GArray) after = elf_loaded_plt_relocations(mender->output, &offset);
	g_autoptr(GArray) ordered = reordered(before, after);
	size_t size = after->len * sizeof(Elf64_Rela);
	if (!ordered || !size || memcmp(ordered->data, after->data, size) == 0)
		return NULL;
	elf_edit_patch(mender->edit, offset, ordered->data, size);
	return g_strdup_printf("put the %u relocations of the PLT back in their order", after->len);
}

const OutputMend plt_order_mend = {"plt-order", "order of the PLT", PART_DYNAMIC, .apply = apply};
