/* The tools that make packages would leave the output working, if they left the input so. */
#include "analysis/dwarf/dwz.h"
#include "analysis/elf/packaging.h"
#include "analysis/verify/debug_comparison.h"

static bool lists_index_late(const ElfFile *file)
{
	const ElfSection *rules = elf_section_named(file, ".eh_frame"),
			 *index = elf_section_named(file, ".eh_frame_hdr");
	return rules && index && index > rules;
}

bool check_stripping(Comparison *comparison, GError **error G_GNUC_UNUSED)
{
	if (!comparison->input)
		return true;
	g_autofree char *inherited = elf_strip_obstacle(comparison->input);
	g_autofree char *obstacle = inherited ? NULL : elf_strip_obstacle(comparison->output);
	if (obstacle)
		comparison_report(comparison, DEFECT_STRIP_BREAKS_OUTPUT, LEVEL_WARNING,
				  "GNU strip and objcopy would break the output, and eu-strip may: "
				  "%s. llvm-strip does not",
				  obstacle);
	if (lists_index_late(comparison->output) && !lists_index_late(comparison->input))
		comparison_report(
			comparison, DEFECT_SECTION_ORDER, LEVEL_WARNING,
			".eh_frame_hdr is listed after .eh_frame, so libdw does not find it");
	return true;
}

void compare_for_dwz(const DebugComparison *debug)
{
	g_autofree char *inherited = dwz_obstacle(debug->audits[SIDE_INPUT]);
	g_autofree char *obstacle = inherited ? NULL : dwz_obstacle(debug->audits[SIDE_OUTPUT]);
	if (obstacle)
		comparison_report(debug->comparison, DEFECT_DWZ_REFUSES, LEVEL_WARNING,
				  "dwz accepts the input and would refuse the output: %s",
				  obstacle);
}
