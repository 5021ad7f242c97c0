/* Debug info that could be read still can. */
#include "analysis/dwarf_survey.h"
#include "verify/check.h"

static DwarfSurvey *survey(const Comparison *comparison, Side side, SurveyDepth depth)
{
	comparison_reads(comparison, side);
	return dwarf_survey(side == SIDE_INPUT ? comparison->request->input
					       : comparison->request->output,
			    depth);
}

static bool has_lost(const DwarfSurvey *before, const DwarfSurvey *after)
{
	return after->readable_units < before->readable_units ||
	       (before->readable_units && before->has_line_section && !after->has_line_section);
}

bool check_debug_info(Comparison *comparison, GError **error G_GNUC_UNUSED)
{
	const VerifyRequest *request = comparison->request;
	if (!request->updates_debug_info)
		return true;
	if (elf_section_named(comparison->output, ".zdebug_info")) {
		comparison_report(
			comparison, "debug-info", LEVEL_ERROR,
			"the output's debug info is stale: BOLT copied .zdebug_info unread");
		return true;
	}

	g_autoptr(DwarfSurvey) before = survey(comparison, SIDE_INPUT, SURVEY_HEADERS);
	if (!before->readable_units)
		return true;
	g_autoptr(DwarfSurvey) after =
		survey(comparison, SIDE_OUTPUT, request->samples ? SURVEY_SAMPLE : SURVEY_ALL);
	if (has_lost(before, after)) { /* Unless the input has the same damage. */
		dwarf_survey_free(before);
		before = survey(comparison, SIDE_INPUT, SURVEY_ALL);
	}

	if (has_lost(before, after))
		comparison_report(
			comparison, "debug-info", LEVEL_ERROR,
			"the output's debug info is unreadable: %u of %u units are left (%s)",
			after->readable_units, before->readable_units,
			after->problem ? after->problem : "sections are missing");
	else if (after->duplicate_file_tables < before->duplicate_file_tables)
		comparison_report(comparison, "gcc-dwarf5-file-tables", LEVEL_WARNING,
				  "the line tables have lost a file and are not renumbered");
	return true;
}
