#include "analysis/dwarf_survey.h"

#include "analysis/dwarf_reader.h"

enum { SAMPLE_BYTES = 1 << 20 };

static bool name_is_readable(DwarfReader *reader, Dwarf_Die die)
{
	char *name = NULL;
	return dwarf_reader_note(reader, dwarf_diename(die, &name, &reader->error)) != DW_DLV_ERROR;
}

static void free_die(gpointer die)
{
	dwarf_dealloc_die(die);
}

/* With a stack of its own, since damaged entries can nest without limit. */
static bool entries_are_readable(DwarfReader *reader)
{
	g_autoptr(GPtrArray) pending = g_ptr_array_new_with_free_func(free_die);
	Dwarf_Die next = NULL;
	int status = dwarf_reader_note(reader, dwarf_child(reader->die, &next, &reader->error));
	if (status == DW_DLV_OK)
		g_ptr_array_add(pending, next);
	while (status != DW_DLV_ERROR && pending->len) {
		Dwarf_Die die = g_ptr_array_steal_index(pending, pending->len - 1);
		Dwarf_Half tag = 0;
		status = dwarf_tag(die, &tag, &reader->error);
		if (status != DW_DLV_ERROR)
			status = dwarf_siblingof_b(reader->debug, die, true, &next, &reader->error);
		if (status == DW_DLV_OK)
			g_ptr_array_add(pending, next);
		if (status != DW_DLV_ERROR)
			status = dwarf_child(die, &next, &reader->error);
		if (dwarf_reader_note(reader, status) == DW_DLV_OK)
			g_ptr_array_add(pending, next);
		if (tag == DW_TAG_subprogram && !name_is_readable(reader, die))
			status = DW_DLV_ERROR;
		dwarf_dealloc_die(die);
	}
	return status != DW_DLV_ERROR;
}

static bool rows_are_readable(DwarfReader *reader)
{
	bool damaged = false;
	Dwarf_Line_Context lines = dwarf_reader_lines(reader, &damaged);
	if (lines)
		dwarf_srclines_dealloc_b(lines);
	return !damaged;
}

/* The share of the bytes of .debug_info to read in full. */
static double read_sections(const ElfFile *file, SurveyDepth depth, DwarfSurvey *survey)
{
	const ElfSection *info = file ? elf_section_named(file, ".debug_info") : NULL;
	const ElfSection *line = file ? elf_section_named(file, ".debug_line") : NULL;
	survey->has_line_section = line && line->header.sh_size;
	if (depth == SURVEY_SAMPLE && info && info->header.sh_size > SAMPLE_BYTES)
		return (double)SAMPLE_BYTES / (double)info->header.sh_size;
	return depth == SURVEY_HEADERS ? 0 : 1;
}

DwarfSurvey *dwarf_survey(const char *path, SurveyDepth depth, GError **error)
{
	g_autoptr(GError) refusal = NULL;
	g_autoptr(DwarfReader) reader = dwarf_reader_open(path);
	g_autoptr(ElfFile) file = elf_file_open(path, &refusal);
	if (reader->refused || (refusal && refusal->domain == G_FILE_ERROR)) {
		g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED, "%s",
			    reader->refused ? reader->problem : refusal->message);
		return NULL;
	}

	DwarfSurvey *survey = g_new0(DwarfSurvey, 1);
	double share = read_sections(file, depth, survey), credit = 0;
	while (dwarf_reader_next(reader)) {
		DwarfFileTable files = {0};
		if (reader->type_unit)
			continue;
		bool readable =
			name_is_readable(reader, reader->die) && dwarf_reader_files(reader, &files);
		credit += share * (double)reader->size;
		if (readable && credit > (double)reader->size / 2) {
			credit -= (double)reader->size;
			readable = entries_are_readable(reader) && rows_are_readable(reader);
		}
		survey->readable_units += readable;
		survey->duplicate_file_tables += files.main_file_twice;
	}
	survey->problem = g_strdup(reader->problem);
	return survey;
}

void dwarf_survey_free(DwarfSurvey *survey)
{
	g_free(survey->problem);
	g_free(survey);
}
