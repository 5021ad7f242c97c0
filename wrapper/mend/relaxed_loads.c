/* BOLT 15 trusts a relocation for the GOT, also where the linker has taken the load away. */
#include "analysis/elf/relaxed.h"
#include "mend/mend.h"

static bool find(const Inputs *inputs, Flaw *flaw)
{
	if (!inputs->elf || !inputs->elf->relaxed_loads->len)
		return false;
	const char *input = inputs->command->input;
	flaw->what = g_strdup_printf(
		"relocations for the GOT in %s, on loads that the linker made additions", input);
	flaw->cure =
		g_strdup_printf("correct the relocations of relaxed loads in a copy of %s", input);
	return true;
}

static bool write_copy(const char *source, const char *copy, GError **error)
{
	g_autoptr(ElfFile) file = elf_file_open(source, error);
	return file && elf_write_with_true_relocations(file, copy, error);
}

const Mend relaxed_loads_mend = {"relaxed-loads",     "relocations of relaxed loads",
				 TARGET_BINARY,	      .find = find,
				 .write = write_copy, .needs_hazard = true};
