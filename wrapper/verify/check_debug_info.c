/* Debug info that could be read still can. */
#include "analysis/dwarf_survey.h"
#include "verify/check.h"

static DwarfSurvey *survey(const Comparison *comparison, Side side, SurveyDepth depth,
			   GError **error)
{
	const VerifyRequest *request = comparison->request;
	comparison_reads(comparison, side);
	DwarfSurvey *found =
		dwarf_survey(side == SIDE_INPUT ? request->input : request->output, depth, error);
	if (!found)
		g_prefix_error(error, "cannot read the %s's debug info to verify it: ",
			       side == SIDE_INPUT ? "input" : "output");
	return found;
}

static bool has_lost(const DwarfSurvey *before, const DwarfSurvey *after)
{
	return after->readable_units < before->readable_units ||
	       (before->readable_units && before->has_line_section && !after->has_line_section);
}

bool check_debug_info(Comparison *comparison, GError **error)
{
	const VerifyRequest *request = comparison->request;
	if (request->stands_alone ? !elf_section_named(comparison->output, ".debug_info")
				  : !request->updates_debug_info)
		return true;
	if (elf_section_named(comparison->output, ".zdebug_info")) {
		comparison_report(
			comparison, "debug-info", LEVEL_ERROR,
			"the output's debug info is stale: BOLT copied .zdebug_info unread");
		return true;
	}

	g_autoptr(DwarfSurvey) before = survey(comparison, SIDE_INPUT, SURVEY_HEADERS, error);
	if (!before || !before->readable_units)
		return before != NULL;
	g_autoptr(DwarfSurvey) after = survey(comparison, SIDE_OUTPUT,
					      request->samples ? SURVEY_SAMPLE : SURVEY_ALL, error);
	if (!after)
		return false;
	if (has_lost(before, after)) { /* Unless the input has the same damage. */
		dwarf_survey_free(before);
		before = survey(comparison, SIDE_INPUT, SURVEY_ALL, error);
	}
	if (!before)
		return false;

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
