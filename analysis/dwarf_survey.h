/* How much of a binary's debug info can be read. */
#pragma once

#include <glib.h>

typedef enum {
	SURVEY_HEADERS, /* Each unit's root entry, name and file table. */
	SURVEY_SAMPLE,	/* And all entries and line rows of about 1 MiB of units, evenly spread. */
	SURVEY_ALL,	/* And all entries and line rows of every unit. */
} SurveyDepth;

typedef struct {
	unsigned readable_units; /* Type units are not counted: a rewriter may merge them. */
	unsigned duplicate_file_tables;
	gboolean has_line_section;
	char *problem;
} DwarfSurvey;

/* Fails only when the system does: a damaged file has a survey, with a `problem`. */
DwarfSurvey *dwarf_survey(const char *path, SurveyDepth depth, GError **error);
void dwarf_survey_free(DwarfSurvey *survey);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DwarfSurvey, dwarf_survey_free)
