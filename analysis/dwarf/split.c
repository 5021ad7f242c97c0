#include "analysis/dwarf/split.h"

static void clear_unit(gpointer unit)
{
	g_free(((SplitUnit *)unit)->folder);
	g_free(((SplitUnit *)unit)->name);
}

GArray *dwarf_split_units(const char *path)
{
	GArray *units = g_array_new(FALSE, FALSE, sizeof(SplitUnit));
	g_array_set_clear_func(units, clear_unit);
	g_autoptr(DwarfSections) sections = dwarf_sections_open(path, NULL);
	g_autoptr(DwarfUnits) all = sections ? dwarf_units_read(sections) : NULL;
	for (guint i = 0; all && i < all->units->len; i++) {
		const DwarfUnit *unit = dwarf_unit(all, i);
		if (unit->table && unit->split_name)
			g_array_append_val(units, ((SplitUnit){g_strdup(unit->folder),
							       g_strdup(unit->split_name)}));
	}
	return units;
}

char *split_file_path(const DwarfUnit *skeleton)
{
	const char *name = skeleton->split_name;
	g_autofree char *path =
		g_build_filename(g_path_is_absolute(name) ? "" : skeleton->folder, name, NULL);
	return g_file_test(path, G_FILE_TEST_EXISTS) ? g_steal_pointer(&path) : g_strdup(name);
}

SplitFile *split_file_open(const DwarfUnit *skeleton)
{
	g_autofree char *path = split_file_path(skeleton);
	DwarfSections *sections =
		g_file_test(path, G_FILE_TEST_IS_REGULAR) ? dwarf_sections_open_split(path) : NULL;
	if (!sections)
		return NULL;
	g_autoptr(SplitFile) file = g_memdup2(
		&(SplitFile){sections, dwarf_units_read(sections), NULL}, sizeof(SplitFile));
	for (guint i = 0; i < file->units->units->len; i++) {
		const DwarfUnit *unit = dwarf_unit(file->units, i);
		if (unit->table && !unit->is_type_unit && unit->split_id == skeleton->split_id)
			file->unit = unit;
	}
	return file->unit ? g_steal_pointer(&file) : NULL;
}

void split_file_free(SplitFile *file)
{
	dwarf_units_free(file->units);
	dwarf_sections_free(file->sections);
	g_free(file);
}
