#include "analysis/dwarf/split.h"

#include "analysis/dwarf/units.h"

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
