#include "analysis/reduce/debug_info.h"

#include "analysis/dwarf/split.h"
#include "analysis/reduce/entry_writer.h"
#include "support/files.h"

typedef enum { ITEMS_UNITS, ITEMS_ENTRIES, ITEMS_STRINGS, ITEMS_NONE } ItemKind;

static Rank rank_of_range(const Image *image, Span range)
{
	Rank rank = RANK_REST;
	for (guint i = spans_starting_until(image->routines, range.address + range.size - 1);
	     range.size && rank != RANK_CULPRIT && i-- > 0;) {
		const Routine *routine = &g_array_index(image->routines, Routine, i);
		if (routine->address + routine->size <= range.address)
			break;
		rank = routine_has_body(image, routine) ? RANK_CULPRIT : RANK_FAR;
	}
	return rank;
}

/* By what is left of its code. */
static Rank rank_of_entry(const Image *image, const UnitView *view, const DwarfEntry *entry)
{
	if (entry->low && entry->high)
		return rank_of_range(image, dwarf_bounds(view, entry));
	Rank rank = RANK_REST;
	if (!entry->ranges)
		return rank;
	DwarfList list = dwarf_list(view, entry->ranges);
	for (ListEntry each; rank != RANK_CULPRIT && dwarf_list_next(&list, &each);) {
		Rank own = rank_of_range(image, each.range);
		rank = MIN(rank, own);
	}
	return rank;
}

static bool keeps_unit(const Draft *draft, const UnitView *view)
{
	DwarfCursor cursor = view->unit->entries;
	DwarfEntry root;
	return dwarf_next_entry(view->unit, &cursor, &root) &&
	       selection_keeps(draft->selection, rank_of_entry(draft->image, view, &root));
}

typedef struct {
	uint64_t offset;
	Rank rank;
} Ancestor;

static void choose_entries(const Draft *draft, const UnitView *view, bool are_items,
			   GHashTable *kept)
{
	g_autoptr(GArray) path = g_array_new(FALSE, TRUE, sizeof(Ancestor));
	DwarfCursor cursor = view->unit->entries;
	guint depth = 0;
	for (DwarfEntry entry; next_entry_at_depth(view->unit, &cursor, &entry, &depth);
	     depth += entry.abbreviation->has_children) {
		Ancestor own = {entry_offset(view->unit, &entry), RANK_REST};
		if (entry.abbreviation->tag == DW_TAG_subprogram)
			own.rank = rank_of_entry(draft->image, view, &entry);
		if (depth && g_array_index(path, Ancestor, depth - 1).rank <= RANK_NEAR)
			own.rank = RANK_NEAR;
		g_array_append_val(g_array_set_size(path, depth), own);
		if (are_items && depth && !selection_keeps(draft->selection, own.rank))
			continue;
		for (guint i = path->len; i-- > 0;)
			if (!g_hash_table_add(kept,
					      entry_key(g_array_index(path, Ancestor, i).offset)))
				break;
	}
}

static void install(const Draft *draft, NewSections *sections)
{
	const ElfFile *file = draft->image->file;
	for (size_t i = 1; i < file->section_count; i++) {
		const char *name = file->sections[i].name;
		elf_edit_section(draft->edit, i)->is_removed |=
			!(file->sections[i].header.sh_flags & SHF_ALLOC) &&
			!g_str_equal(name, ".debug_frame") &&
			(strstr(name, "debug_") || g_str_equal(name, ".gdb_index"));
	}
	for (DebugSection i = 0; i < DEBUG_SECTION_COUNT; i++) {
		const ElfSection *old = elf_section_named(file, dwarf_section_name(i));
		if (!old || !sections->of[i])
			continue;
		EditedSection *section = draft_section(draft, old);
		section->is_removed = false;
		section->header.sh_flags &= ~(uint64_t)SHF_COMPRESSED;
		elf_edit_set_contents(
			draft->edit, (size_t)(old - file->sections),
			g_byte_array_free_to_bytes(g_steal_pointer(&sections->of[i])));
	}
}

static void split_name_free(gpointer data)
{
	SplitName *name = data;
	g_free(name->folder);
	g_free(name->name);
	g_free(name);
}

/* A name that was absolute stays so, since BOLT treats the two kinds differently. */
static void gather_unit(const DwarfUnit *unit, const char *const folders[2], GHashTable *names)
{
	g_autoptr(SplitFile) file = unit->split_name ? split_file_open(unit) : NULL;
	if (!file)
		return;
	g_autofree char *path = split_file_path(unit);
	g_autofree char *name = g_strdup_printf(SPLIT_UNIT_NAME, g_hash_table_size(names) + 1);
	g_autofree char *copy = g_build_filename(folders[0], name, NULL);
	if (!file_copy(path, copy, NULL))
		return;
	SplitName split = {g_strdup(folders[1]),
			   g_build_filename(g_path_is_absolute(unit->split_name) ? folders[1] : "",
					    name, NULL)};
	g_hash_table_insert(names, (gpointer)unit, g_memdup2(&split, sizeof split));
}

static bool rewrite(const Draft *draft, ItemKind items, const char *const folders[2])
{
	g_autoptr(DwarfSections) old = dwarf_sections_open(draft->path, NULL);
	if (!old || !old->headers[DEBUG_INFO])
		return false;
	g_autoptr(DwarfUnits) units = dwarf_units_read(old);
	g_autoptr(GPtrArray) kept_units = g_ptr_array_new();
	g_autoptr(GHashTable) kept_entries = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) split_names =
		g_hash_table_new_full(NULL, NULL, NULL, split_name_free);
	g_autoptr(Aliases) aliases = aliases_new(items == ITEMS_STRINGS ? draft->selection : NULL);
	for (guint i = 0; i < units->units->len; i++) {
		const DwarfUnit *unit = dwarf_unit(units, i);
		UnitView view = unit_view(old, unit);
		if (!unit->table || (items == ITEMS_UNITS && !keeps_unit(draft, &view)))
			continue;
		g_ptr_array_add(kept_units, (gpointer)unit);
		choose_entries(draft, &view, items == ITEMS_ENTRIES, kept_entries);
		if (folders)
			gather_unit(unit, folders, split_names);
	}

	g_auto(NewSections) sections;
	new_sections_init(&sections, old);
	DebugSubset subset = {draft->image, units, kept_units, kept_entries, aliases, split_names};
	if ((folders && !g_hash_table_size(split_names)) || !debug_subset_write(&subset, &sections))
		return false;
	install(draft, &sections);
	return true;
}

bool reduce_units(const Draft *draft)
{
	return rewrite(draft, ITEMS_UNITS, NULL);
}

bool reduce_entries(const Draft *draft)
{
	return rewrite(draft, ITEMS_ENTRIES, NULL);
}

bool reduce_debug_strings(const Draft *draft)
{
	return rewrite(draft, ITEMS_STRINGS, NULL);
}

bool gather_split_units(const Draft *draft, const char *folder, const char *named_folder)
{
	return rewrite(draft, ITEMS_NONE, (const char *const[]){folder, named_folder});
}
