/* BOLT finds the parent of NAME.cold by name, and stops when a build has renamed the parent. */
#include "analysis/elf/orphans.h"
#include "mend/mend.h"

static bool find(const Inputs *inputs, Flaw *flaw)
{
	enum { LAST_THAT_GOES_ON = 16 };
	if (!inputs->functions || (inputs->bolt->major && inputs->bolt->major <= LAST_THAT_GOES_ON))
		return false;
	const char *first = NULL;
	unsigned count = 0;
	for (guint i = 0; i < inputs->functions->all->len; i++) {
		const char *name = elf_function_name(inputs->functions->all->pdata[i]);
		if (elf_is_orphan(inputs->functions, name) && !count++)
			first = name;
	}
	if (!count)
		return false;
	g_autofree char *which =
		count > 1 ? g_strdup_printf("%s and %u more", first, count - 1) : g_strdup(first);
	const char *input = inputs->command->input;
	flaw->what = g_strdup_printf("%s in %s, whose parent has another name", which, input);
	flaw->cure = g_strdup_printf("name the parent of %s in a copy of %s", which, input);
	return true;
}

static bool write_copy(const char *source, const char *copy, GError **error)
{
	g_autoptr(ElfFile) file = elf_file_open(source, error);
	return file && elf_write_with_parents(file, copy, error);
}

const Mend cold_parent_mend = {"cold-parent", "symbols of cold fragments", TARGET_BINARY,
			       .find = find, .write = write_copy};
