#include "analysis/reduce/step.h"

#include <inttypes.h>

#include "analysis/dwarf/sections.h"
#include "analysis/elf/names.h"
#include "analysis/reduce/debug_info.h"
#include "analysis/reduce/tables.h"
#include "analysis/unwind/section.h"
#include "profiles/profile_subset.h"

enum { DATA_GRAIN = 512, WORD_GRAIN = 8 };

static bool reduce_loaded(const Draft *draft, uint64_t grain)
{
	bool has_frames = elf_section_named(draft->image->file, ".eh_frame");
	g_autoptr(FrameTables) tables = frame_tables_new(draft->image);
	g_autoptr(GArray) frames = has_frames ? frame_tables_list(tables)
					      : g_array_new(FALSE, FALSE, sizeof(FrameEntry));
	if (!frames)
		return false;
	g_autoptr(GArray) chunks = chunks_select(draft, frames, grain);
	g_autoptr(Aliases) aliases = aliases_new(NULL);
	g_autoptr(GArray) kept = g_array_new(FALSE, FALSE, sizeof(FrameEntry));
	for (guint i = 0; i < frames->len; i++)
		if (chunks_keep(chunks, g_array_index(frames, FrameEntry, i).address))
			g_array_append_val(kept, g_array_index(frames, FrameEntry, i));
	chunks_blank(draft, chunks);
	return tables_rewrite(draft, chunks, aliases) &&
	       (!has_frames || frame_section_shrink(draft->edit, draft->image, kept));
}

/* The debug info's own sections go with its units, and those of relocations with their code. */
static bool is_optional(const ElfFile *file, const ElfSection *section)
{
	uint32_t type = section->header.sh_type;
	for (DebugSection i = 0; i < DEBUG_ARANGES; i++)
		if (g_str_equal(section->name, dwarf_section_name(i)))
			return false;
	return section != file->sections && !(section->header.sh_flags & SHF_ALLOC) &&
	       type != SHT_SYMTAB && type != SHT_STRTAB && type != SHT_RELA;
}

static void reduce_sections(const Draft *draft)
{
	const ElfFile *file = draft->image->file;
	for (const ElfSection *each = file->sections; each < file->sections + file->section_count;
	     each++)
		if (is_optional(file, each))
			draft_section(draft, each)->is_removed =
				!selection_keeps(draft->selection, RANK_REST);
}

static bool edit_binary(const StepRequest *request, const Draft *draft)
{
	g_autoptr(Aliases) aliases = aliases_new(draft->selection);
	g_autofree char *folder = g_path_get_dirname(request->to.binary ? request->to.binary : "");
	switch (request->step) {
	case STEP_CODE_AND_DATA:
		return reduce_loaded(draft, DATA_GRAIN);
	case STEP_WORDS:
		return reduce_loaded(draft, WORD_GRAIN);
	case STEP_UNITS:
		return reduce_units(draft);
	case STEP_ENTRIES:
		return reduce_entries(draft);
	case STEP_DEBUG_STRINGS:
		return reduce_debug_strings(draft);
	case STEP_SECTIONS:
		reduce_sections(draft);
		return true;
	case STEP_NAMES:
		return tables_rewrite(draft, NULL, aliases);
	case STEP_SPLIT_UNITS:
		return gather_split_units(draft, folder,
					  request->named_folder ? request->named_folder : folder);
	default:
		return request->from.profile;
	}
}

typedef struct {
	GHashTable *by_place; /* The copy's first name of each address and size. */
	GHashTable *renamed;
} Renaming;

static char *place_of(const ElfSymbol *entry)
{
	return g_strdup_printf("%" PRIx64 " %" PRIx64, entry->symbol.st_value,
			       entry->symbol.st_size);
}

static void note_new_name(const ElfSymbol *entry, char *name, void *data)
{
	GHashTable *by_place = ((Renaming *)data)->by_place;
	g_autofree char *place = place_of(entry);
	if (GELF_ST_TYPE(entry->symbol.st_info) == STT_GNU_IFUNC || *name == '$' ||
	    g_hash_table_contains(by_place, place))
		g_free(name);
	else
		g_hash_table_insert(by_place, g_steal_pointer(&place), name);
}

static void note_old_name(const ElfSymbol *entry, char *name, void *data)
{
	const Renaming *renaming = data;
	g_autofree char *place = place_of(entry);
	g_hash_table_insert(renaming->renamed, name,
			    g_hash_table_lookup(renaming->by_place, place));
}

static bool keeps_record(void *selection)
{
	return selection_keeps(selection, RANK_REST);
}

/* Locals are numbered anew when others go, so a profile follows the symbols by their addresses. */
static bool write_profile(const StepRequest *request, const Draft *draft, GError **error)
{
	bool lists = !draft->selection->kept;
	g_autoptr(ElfFile) file = elf_file_open(lists ? draft->path : request->to.binary, NULL);
	g_autoptr(Image) copy = file ? image_read(file) : NULL;
	g_autoptr(GHashTable) by_place =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	g_autoptr(GHashTable) renamed =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	if (!copy)
		return false;
	image_visit_names(copy, note_new_name, &(Renaming){by_place, renamed});
	image_visit_names(draft->image, note_old_name, &(Renaming){by_place, renamed});
	ProfileSubset subset = {renamed, request->step == STEP_RECORDS ? keeps_record : NULL,
				draft->selection};
	return profile_write_subset(request->from.profile, lists ? NULL : request->to.profile,
				    &subset, error);
}

bool step_take(const StepRequest *request, Selection *selection, GError **error)
{
	g_autoptr(ElfFile) file = elf_file_open(request->from.binary, NULL);
	g_autoptr(ElfEdit) edit = file ? elf_edit_new(file) : NULL;
	g_autoptr(Image) image = edit ? image_read(file) : NULL;
	Draft draft = {request->from.binary, image, edit, request->culprits, selection};
	if (!image || !edit_binary(request, &draft))
		return false;
	if (!selection->kept)
		return request->step != STEP_RECORDS || write_profile(request, &draft, error);
	return elf_edit_write(edit, request->to.binary, error) &&
	       (!request->from.profile || write_profile(request, &draft, error));
}
