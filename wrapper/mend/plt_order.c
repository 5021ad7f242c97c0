/* BOLT sorts the PLT's relocations by their places, though the stubs know them by number. */
#include <string.h>
#include <unistd.h>

#include "analysis/elf_loaded.h"
#include "mend/output.h"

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

static char *apply(const MendedOutput *files, GError **error)
{
	g_autoptr(ElfFile) input = elf_file_open(files->input, NULL);
	g_autoptr(ElfFile) output = elf_file_open(files->output, NULL);
	if (!input || !output || !elf_is_native64(input) || !elf_is_native64(output))
		return NULL;
	uint64_t offset = 0;
	g_autoptr(GArray) before = elf_loaded_plt_relocations(input, NULL);
	g_autoptr(GArray) after = elf_loaded_plt_relocations(output, &offset);
	g_autoptr(GArray) ordered = reordered(before, after);
	size_t size = after->len * sizeof(Elf64_Rela);
	if (!ordered || !size || memcmp(ordered->data, after->data, size) == 0)
		return NULL;

	int fd = elf_open_with_size(files->output, output->size, error);
	if (fd < 0)
		return NULL;
	bool written = elf_write_at(fd, ordered->data, size, offset, error);
	close(fd);
	return written ? g_strdup_printf("put the %u relocations of the PLT back in their order",
					 after->len)
		       : NULL;
}

const OutputMend plt_order_mend = {"plt-order", "restore the order of the PLT's relocations",
				   (const char *const[]){"plt-order", NULL}, apply};
