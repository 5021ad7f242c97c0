#include "analysis/verify/debug_comparison.h"

enum { MOST_SOURCES = 500 };

/* Errors first, as they are listed. */
static GPtrArray *defects_with_places(const Verification *verification)
{
	static const Level levels[] = {LEVEL_ERROR, LEVEL_WARNING};
	GPtrArray *defects = g_ptr_array_new();
	for (size_t level = 0; level < G_N_ELEMENTS(levels); level++)
		for (guint i = 0; i < verification->defects->len && defects->len < MOST_SOURCES;
		     i++) {
			Defect *defect = verification_defect(verification, i);
			if (defect->level == levels[level] && defect->input_address &&
			    !defect->source)
				g_ptr_array_add(defects, defect);
		}
	return defects;
}

static void look_up(const GPtrArray *defects, const DwarfLines *lines)
{
	for (guint i = 0; i < defects->len; i++) {
		Defect *defect = defects->pdata[i];
		SourceLine found[MOST_SOURCE_LINES];
		if (dwarf_lines_at(&(LineFinder){.lines = lines}, defect->input_address, found) &&
		    found[0].file && found[0].line)
			defect->source = source_line_text(&found[0]);
	}
}

void add_source_lines(const Comparison *comparison)
{
	g_autoptr(GPtrArray) defects = defects_with_places(comparison->verification);
	if (comparison->input_debug->audit) {
		look_up(defects, comparison->input_debug->audit->lines);
		return;
	}
	g_autoptr(DwarfSections) sections =
		defects->len ? dwarf_sections_open(comparison->request->input, NULL) : NULL;
	if (!sections)
		return;
	g_autoptr(DwarfUnits) units = dwarf_units_read(sections);
	g_autoptr(DwarfLines) lines = dwarf_lines_read(units);
	look_up(defects, lines);
}
