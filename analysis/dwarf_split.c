#include "analysis/dwarf_split.h"

#include "analysis/dwarf_reader.h"

/* Empty when the unit has none. */
static char *text_of(DwarfReader *reader, Dwarf_Half attribute)
{
	char *text = NULL;
	int status = dwarf_die_text(reader->die, attribute, &text, &reader->error);
	return g_strdup(dwarf_reader_note(reader, status) == DW_DLV_OK ? text : "");
}

static void clear_unit(gpointer unit)
{
	g_free(((SplitUnit *)unit)->folder);
	g_free(((SplitUnit *)unit)->name);
}

GArray *dwarf_split_units(const char *path)
{
	GArray *units = g_array_new(FALSE, FALSE, sizeof(SplitUnit));
	g_array_set_clear_func(units, clear_unit);
	g_autoptr(DwarfReader) reader = dwarf_reader_open(path);
	while (dwarf_reader_next(reader)) {
		if (!reader->skeleton)
			continue;
		bool is_standard = dwarf_reader_has_attribute(reader, DW_AT_dwo_name);
		SplitUnit unit = {
			text_of(reader, DW_AT_comp_dir),
			text_of(reader, is_standard ? DW_AT_dwo_name : DW_AT_GNU_dwo_name)};
		g_array_append_val(units, unit);
	}
	return units;
}
