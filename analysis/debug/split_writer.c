#include "analysis/debug/split_writer.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/debug/abbreviations.h"
#include "analysis/debug/unit_writer.h"
#include "analysis/dwarf/put.h"
#include "analysis/dwarf/split.h"
#include "support/text.h"

#define UNPUBLISHED ".new"

struct SplitFiles {
	SplitPlace place;
	GHashTable *names; /* How many units had each. */
	Strings *paths;
};

SplitFiles *split_files_new(SplitPlace place)
{
	return g_memdup2(&(SplitFiles){place,
				       g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
				       strings_new()},
			 sizeof(SplitFiles));
}

void split_files_free(SplitFiles *files)
{
	for (guint i = 0; i < files->paths->len; i++) {
		g_autofree char *unpublished =
			g_strconcat(files->paths->pdata[i], UNPUBLISHED, NULL);
		remove(unpublished);
	}
	g_hash_table_unref(files->names);
	g_ptr_array_unref(files->paths);
	g_free(files);
}

/* As BOLT names its own, which this then replaces. */
static char *path_for(const SplitFiles *files, const DwarfUnit *unit)
{
	g_autofree char *old = split_file_path(unit);
	if (!files->place.folder)
		return g_strconcat(old, ".dwo", NULL);
	g_autofree char *name = g_path_get_basename(old);
	guint earlier = GPOINTER_TO_UINT(g_hash_table_lookup(files->names, name));
	g_hash_table_insert(files->names, g_strdup(name), GUINT_TO_POINTER(earlier + 1));
	g_autofree char *folder = g_canonicalize_filename(files->place.folder, NULL);
	return g_strdup_printf("%s/%s%.0u.dwo", folder, name, earlier);
}

static bool write_file(const NewSections *sections, const char *path)
{
	const ElfFile *file = sections->old->file;
	g_autoptr(GError) error = NULL;
	int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, DEFFILEMODE);
	bool is_written =
		fd >= 0 && elf_write_at(fd, elf_bytes(file, 0, file->size), file->size, 0, &error);
	for (DebugSection i = 0; is_written && i < DEBUG_SECTION_COUNT; i++)
		if (sections->of[i] && sections->old->headers[i])
			is_written = elf_move_section(file, sections->old->headers[i],
						      sections->of[i], fd, &error);
	/* These come last, since they move the table of sections. */
	for (DebugSection i = 0; is_written && i < DEBUG_SECTION_COUNT; i++) {
		g_autofree char *name = g_strconcat(dwarf_section_name(i), ".dwo", NULL);
		if (sections->of[i] && !sections->old->headers[i])
			is_written = elf_append_section(path, fd, name, sections->of[i], &error);
	}
	return fd >= 0 && close(fd) == 0 && is_written;
}

static bool name_file(NewSections *sections, const DwarfUnit *unit, const char *name)
{
	DwarfCursor cursor = unit->entries;
	DwarfEntry root;
	dwarf_next_entry(unit, &cursor, &root);
	const StoredValue *stored = dwarf_value_named(&root, DW_AT_dwo_name);
	stored = stored ? stored : dwarf_value_named(&root, DW_AT_GNU_dwo_name);
	GByteArray *strings = new_section_from_old(sections, DEBUG_STR);
	uint64_t offset = strings->len;
	put_text(strings, name);
	unsigned size = unit->format.offset_size;
	if (stored->value.class == VALUE_STRING_INDEX)
		memcpy(new_place(sections, DEBUG_STR_OFFSETS,
				 unit->string_offsets.at + stored->value.number * size),
		       &offset, size);
	return stored->value.class == VALUE_STRING_INDEX ||
	       (stored->value.class == VALUE_STRING_OFFSET &&
		root_store(sections, unit, stored->attribute->name, offset));
}

bool split_files_translate(SplitFiles *files, const ListWriter *skeleton)
{
	const DwarfUnit *unit = skeleton->view->unit;
	g_autoptr(SplitFile) split = files->place.is_known ? split_file_open(unit) : NULL;
	if (!split)
		return false;

	g_auto(NewSections) sections;
	new_sections_init(&sections, split->sections);
	UnitView view = unit_view_of_split(split->sections, split->unit, skeleton->view);
	ListWriter writer = {
		skeleton->translator, &view, &sections, skeleton->main, skeleton->addresses,
		.lacks_base = true};
	if (!unit_translate(&writer))
		return false;
	abbreviations_finish(&sections, split->units);

	g_autofree char *path = path_for(files, unit),
			*unpublished = g_strconcat(path, UNPUBLISHED, NULL);
	g_autofree char *beside = g_strconcat(unit->split_name, ".dwo", NULL);
	strings_add(files->paths, path);
	return write_file(&sections, unpublished) &&
	       name_file(skeleton->main, unit, files->place.folder ? path : beside);
}

bool split_files_publish(SplitFiles *files)
{
	for (guint i = 0; i < files->paths->len; i++) {
		g_autofree char *unpublished =
			g_strconcat(files->paths->pdata[i], UNPUBLISHED, NULL);
		if (rename(unpublished, files->paths->pdata[i]) != 0)
			return false;
	}
	return true;
}
