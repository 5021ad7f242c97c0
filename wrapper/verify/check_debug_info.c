/* Debug info that could be read still can, and says what it said. */
#include "analysis/dwarf_survey.h"
#include "verify/debug_comparison.h"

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

static void report_unreadable(Comparison *comparison, unsigned left, unsigned all, const char *why)
{
	comparison_report(comparison, "debug-info", LEVEL_ERROR,
			  "the output's debug info is unreadable: %u of %u units are left (%s)",
			  left, all, why);
}

static bool has_lost(const DwarfSurvey *before, const DwarfSurvey *after)
{
	return after->readable_units < before->readable_units ||
	       (before->readable_units && before->has_line_section && !after->has_line_section);
}

/* At the level basic, and for a file of another layout. */
static bool compare_surveys(Comparison *comparison, GError **error)
{
	const VerifyRequest *request = comparison->request;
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
		report_unreadable(comparison, after->readable_units, before->readable_units,
				  after->problem ? after->problem : "sections are missing");
	else if (after->duplicate_file_tables < before->duplicate_file_tables)
		comparison_report(comparison, "gcc-dwarf5-file-tables", LEVEL_WARNING,
				  "the line tables have lost a file and are not renumbered");
	return true;
}

static DwarfSections *open_sections(const Comparison *comparison, Side side, GError **error)
{
	const VerifyRequest *request = comparison->request;
	comparison_reads(comparison, side);
	DwarfSections *sections =
		dwarf_sections_open(side == SIDE_INPUT ? request->input : request->output, error);
	if (!sections)
		g_prefix_error(error, "cannot read the %s's debug info to verify it: ",
			       side == SIDE_INPUT ? "input" : "output");
	return sections;
}

static guint count_unnamed(const DwarfAudit *audit)
{
	guint count = 0;
	for (guint i = 0; i < audit->digests->len; i++)
		count += !*g_array_index(audit->digests, UnitDigest, i).unit->name;
	return count;
}

/* Why less can be read of the output than of the input, or NULL. */
static char *loss_of(const DwarfAudit *before, const DwarfAudit *after)
{
	const Flaw *flaw = &after->flaws[FLAW_UNIT];
	if (flaw->count > before->flaws[FLAW_UNIT].count) {
		bool in_entries = flaw->value == DWARF_NO_OFFSET;
		return g_strdup_printf("the %s at 0x%" G_GINT64_MODIFIER "x is damaged",
				       in_entries ? "entry" : "line table",
				       in_entries ? flaw->entry : flaw->value);
	}
	if (after->digests->len < before->digests->len)
		return g_strdup("units are missing");
	guint unnamed = count_unnamed(after);
	return unnamed > count_unnamed(before)
		       ? g_strdup_printf("%u have lost their names", unnamed)
		       : NULL;
}

static bool compare_audits(Comparison *comparison, GError **error)
{
	g_autoptr(DwarfSections) input = open_sections(comparison, SIDE_INPUT, error);
	g_autoptr(DwarfAudit) before = input ? dwarf_audit(input) : NULL;
	if (!before || !before->digests->len)
		return before != NULL;
	g_autoptr(DwarfSections) output = open_sections(comparison, SIDE_OUTPUT, error);
	if (!output)
		return false;
	g_autoptr(DwarfAudit) after = dwarf_audit(output);

	g_autofree char *loss = loss_of(before, after);
	if (loss) {
		report_unreadable(comparison, after->digests->len, before->digests->len, loss);
		return true;
	}
	DebugComparison debug = {comparison, {before, after}};
	compare_debug_entries(&debug);
	compare_source_lines(&debug);
	compare_for_dwz(&debug);
	return true;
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

	return comparison->pairing ? compare_audits(comparison, error)
				   : compare_surveys(comparison, error);
}
