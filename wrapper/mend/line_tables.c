/* BOLT confuses the file numbers of DWARF 5: it crashes on some, and misnames others. */
#include <fcntl.h>
#include <unistd.h>

#include "analysis/dwarf/line_copy.h"
#include "analysis/dwarf/lines.h"
#include "analysis/elf/file.h"
#include "mend/mend.h"

static bool find(const Inputs *inputs, Flaw *flaw)
{
	const DwarfFacts *dwarf = inputs->dwarf;
	const char *input = inputs->command->input;
	if (!dwarf || !(dwarf->file_zero_tables || dwarf->duplicate_file_tables))
		return false;
	flaw->what = g_strdup_printf("DWARF 5 file numbers in the line tables of %s", input);
	flaw->cure =
		g_strdup_printf("renumber the files of the line tables in a copy of %s", input);
	return true;
}

static bool write_copy(const char *source, const char *copy, GError **error)
{
	if (!decompression_mend.write(source, copy, error))
		return false;
	int fd = open(copy, O_WRONLY | O_CLOEXEC);
	if (fd < 0)
		return elf_fail_errno(error);
	bool written = dwarf_replace_line_tables(copy, fd, error);
	close(fd);
	return written;
}

/* BOLT merges the two entries, and so gives each later file the name of the next. */
static bool is_certain(const ElfFile *binary G_GNUC_UNUSED, const char *path)
{
	g_autoptr(DwarfSections) sections = dwarf_sections_open(path, NULL);
	g_autoptr(DwarfUnits) units = sections ? dwarf_units_read(sections) : NULL;
	return units && dwarf_lists_main_file_twice(units);
}

const Mend line_tables_mend = {"line-tables",
			       "line tables",
			       TARGET_BINARY,
			       "update-debug-sections",
			       find,
			       write_copy,
			       .needs_hazard = true,
			       .is_certain = is_certain,
			       .may_hide_crash = true};
