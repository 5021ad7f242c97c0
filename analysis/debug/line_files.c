#include "analysis/debug/line_files.h"

#include "analysis/dwarf/put.h"

struct NewFiles {
	const LineTable *table;
	NewSections *sections;
	GHashTable *numbers; /* By the other table's SourceFile. */
	GByteArray *entries;
};

NewFiles *new_files_new(const LineTable *table, NewSections *sections)
{
	return g_memdup2(
		&(NewFiles){table, sections, g_hash_table_new(NULL, NULL), g_byte_array_new()},
		sizeof(NewFiles));
}

void new_files_free(NewFiles *files)
{
	g_hash_table_unref(files->numbers);
	g_byte_array_unref(files->entries);
	g_free(files);
}

/* The other unit may have been compiled in another folder. */
static char *whole_path(const LineTable *table, const SourceFile *file)
{
	const char *folder =
		file->folder < table->folders->len ? table->folders->pdata[file->folder] : "";
	if (*file->path == '/')
		return g_strdup(file->path);
	return g_build_filename(*folder == '/' || !file->folder ? "" : table->folders->pdata[0],
				folder, file->path, NULL);
}

static bool put_field(const NewFiles *files, uint64_t form, const char *path, DwarfCursor checksum)
{
	enum { MD5_SIZE = 16 };
	if (form == DW_FORM_line_strp) {
		GByteArray *strings = new_section_from_old(files->sections, DEBUG_LINE_STR);
		put_fixed(files->entries, strings->len, files->table->format.offset_size);
		put_text(strings, path ? path : "");
	} else if (form == DW_FORM_string) {
		put_text(files->entries, path ? path : "");
	} else if (form == DW_FORM_data16) {
		for (unsigned i = 0; i < MD5_SIZE; i++)
			put_fixed(files->entries, dwarf_fixed(&checksum, 1), 1);
	} else if (form == DW_FORM_udata || form == DW_FORM_data1 || form == DW_FORM_data2) {
		put_fixed(files->entries, 0, form == DW_FORM_data2 ? 2 : 1);
	} else {
		return false;
	}
	return true;
}

static bool put_entry(const NewFiles *files, const char *path, const SourceFile *file)
{
	if (files->table->format.version < 5) {
		put_text(files->entries, path);
		put_fixed(files->entries, 0, 3); /* Its folder, time and size. */
		return true;
	}
	DwarfCursor fields = files->table->file_entries;
	DwarfCursor checksum = {file->checksum, file->checksum ? file->checksum + 16 : NULL, false};
	guint start = files->entries->len;
	for (uint64_t count = dwarf_fixed(&fields, 1); count; count--) {
		bool is_path = dwarf_uleb(&fields) == DW_LNCT_path;
		if (!put_field(files, dwarf_uleb(&fields), is_path ? path : NULL, checksum)) {
			g_byte_array_set_size(files->entries, start);
			return false;
		}
	}
	return true;
}

bool new_files_add(NewFiles *files, const LineTable *other, uint32_t *number)
{
	const SourceFile *file = line_table_file(other, *number);
	if (file && !g_hash_table_contains(files->numbers, file)) {
		g_autofree char *path = whole_path(other, file);
		if (!*path || !put_entry(files, path, file))
			return false;
		g_hash_table_insert(files->numbers, (gpointer)file,
				    GUINT_TO_POINTER(files->table->files->len +
						     g_hash_table_size(files->numbers)));
	}
	*number = GPOINTER_TO_UINT(g_hash_table_lookup(files->numbers, file));
	return file;
}

void new_files_put_header(const NewFiles *files, GByteArray *out)
{
	const LineTable *table = files->table;
	DwarfCursor entries = table->file_entries;
	if (table->format.version < 5) {
		put_cursor(out, (DwarfCursor){table->parameters.at, entries.end - 1, false});
		g_byte_array_append(out, files->entries->data, files->entries->len);
		put_fixed(out, 0, 1);
		return;
	}
	for (uint64_t count = 2 * dwarf_fixed(&entries, 1); count; count--)
		dwarf_uleb(&entries);
	put_cursor(out, (DwarfCursor){table->parameters.at, entries.at, false});
	put_uleb(out, dwarf_uleb(&entries) + g_hash_table_size(files->numbers));
	put_cursor(out, entries);
	g_byte_array_append(out, files->entries->data, files->entries->len);
}
