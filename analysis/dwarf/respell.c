/*
 * BOLT numbers a table's files anew, and leaves the numbers in rows and entries as they were. They
 * stay right only if file 0 alone has the unit's name, and no two files are spelled alike.
 *
 * For a row that it inlines into another unit, it takes the folder before the right one, and up to
 * version 21 the file before the right one too. So the rows get new files and folders, in pairs.
 */
#include "analysis/dwarf/respell.h"

#include "analysis/dwarf/put.h"

enum { LONGEST_PATH = 4096, MOST_FIELDS = 16, MOST_DOTS = 32 };

typedef struct {
	const char *name;
	uint64_t folder;
	guint rest, rest_size; /* Its other fields, such as the checksum, in `rests`. */
	guint for_rows;	       /* The number that takes its place there, or 0. */
} Path;

typedef struct {
	const DwarfSections *sections;
	const DwarfUnit *unit;
	const LineTable *table;
	uint64_t *allowance;

	GArray *folders, *files; /* Path. */
	GByteArray *rests, *rest_format;
	uint8_t rest_count;
	GStringChunk *texts;
	GHashTable *spellings, *added_folders;
	const LineStrings *strings;
} Respelling;

static Path *path_at(GArray *paths, uint64_t index)
{
	return &g_array_index(paths, Path, index);
}

static bool is_affordable(const Respelling *work, const char *text)
{
	size_t length = text ? strnlen(text, LONGEST_PATH) : LONGEST_PATH;
	return length < LONGEST_PATH && dwarf_spend(work->allowance, length + 1);
}

static bool read_paths(Respelling *work, DwarfCursor *header, GArray *paths)
{
	uint64_t contents[MOST_FIELDS], forms[MOST_FIELDS], field_count = dwarf_fixed(header, 1);
	if (field_count > MOST_FIELDS)
		return false;
	for (uint64_t i = 0; i < field_count; i++) {
		contents[i] = dwarf_uleb(header);
		forms[i] = dwarf_uleb(header);
		if (paths == work->files && contents[i] != DW_LNCT_path &&
		    contents[i] != DW_LNCT_directory_index) {
			put_uleb(work->rest_format, contents[i]);
			put_uleb(work->rest_format, forms[i]);
			work->rest_count++;
		}
	}

	for (uint64_t count = dwarf_uleb(header); count && !header->has_failed; count--) {
		Path path = {.rest = work->rests->len};
		for (uint64_t i = 0; i < field_count; i++) {
			const uint8_t *start = header->at;
			DwarfValue value = dwarf_read_value(header, forms[i], work->table->format);
			if (contents[i] == DW_LNCT_path)
				path.name = dwarf_string(work->sections, work->unit, value);
			else if (contents[i] == DW_LNCT_directory_index)
				path.folder = value.number;
			else
				put_cursor(work->rests, (DwarfCursor){start, header->at, false});
		}
		path.rest_size = work->rests->len - path.rest;
		if (!is_affordable(work, path.name) ||
		    (paths == work->files && path.folder >= work->folders->len))
			return false;
		g_array_append_val(paths, path);
	}
	return !header->has_failed && paths->len;
}

static char *joined(const char *folder, const char *name)
{
	return *name == '/' ? g_strdup(name) : g_build_filename(folder, name, NULL);
}

static char *relative_path(const Respelling *work, const Path *file)
{
	return joined(file->folder ? path_at(work->folders, file->folder)->name : "", file->name);
}

/* Absolute where it can be, since another unit may have been compiled in another folder. */
static char *whole_path(const Respelling *work, const Path *file)
{
	const char *base = path_at(work->folders, 0)->name;
	g_autofree char *path = relative_path(work, file);
	return joined(*base == '/' ? base : "", path);
}

/* False when BOLT would take it for a file that the table has already. */
static bool claim(Respelling *work, const char *folder, const char *name)
{
	if (g_str_equal(name, path_at(work->files, 0)->name))
		return false;
	bool is_base = g_str_equal(folder, path_at(work->folders, 0)->name);
	return g_hash_table_add(work->spellings,
				g_strconcat(is_base ? "" : folder, "\n", name, NULL));
}

static uint64_t add_folder(Respelling *work, const char *name)
{
	guint number = GPOINTER_TO_UINT(g_hash_table_lookup(work->added_folders, name));
	if (number || !*name)
		return number;
	Path folder = {.name = g_string_chunk_insert(work->texts, name)};
	g_array_append_val(work->folders, folder);
	g_array_append_val(work->folders, folder);
	number = work->folders->len - 1;
	g_hash_table_insert(work->added_folders, (gpointer)folder.name, GUINT_TO_POINTER(number));
	return number;
}

static bool spell_as(Respelling *work, Path *file, const char *folder, const char *name)
{
	if (!is_affordable(work, folder) || !is_affordable(work, name) ||
	    !claim(work, folder, name))
		return false;
	file->folder = add_folder(work, folder);
	file->name = g_string_chunk_insert(work->texts, name);
	return true;
}

/* Cut at another slash, a path is new to BOLT and the same to a debugger. "./" comes last. */
static bool respell(Respelling *work, Path *file)
{
	g_autofree char *whole = whole_path(work, file);
	g_autoptr(GString) path = g_string_new(whole);
	const char *slash = strrchr(whole, '/');
	gssize name_start = slash ? slash + 1 - whole : 0;
	for (unsigned dots = 0; dots < MOST_DOTS && *work->allowance; dots++) {
		if (spell_as(work, file, "", path->str))
			return true;
		for (gsize cut = path->len; cut-- > 1;) {
			if (path->str[cut] != '/' || path->str[cut + 1] == '/')
				continue;
			g_autofree char *folder = g_strndup(path->str, cut);
			if (spell_as(work, file, folder, path->str + cut + 1))
				return true;
		}
		g_string_insert(path, name_start, "./");
	}
	return false;
}

static bool separate_files(Respelling *work)
{
	/* The name of a split unit is in another file; compilers make file 0 from it. */
	Path *root = path_at(work->files, 0);
	g_autofree char *guess = relative_path(work, root);
	const char *name = *work->unit->name ? work->unit->name : guess;
	if (!is_affordable(work, name))
		return false;
	root->name = g_string_chunk_insert(work->texts, name);
	root->folder = 0;

	for (guint i = 1; i < work->files->len; i++) {
		Path *file = path_at(work->files, i);
		if (!claim(work, path_at(work->folders, file->folder)->name, file->name) &&
		    !respell(work, file))
			return false;
	}
	return true;
}

/* 0 when there can be none. */
static guint number_for_rows(Respelling *work, uint64_t number)
{
	if (number >= work->table->files->len)
		return 0;
	if (path_at(work->files, number)->for_rows)
		return path_at(work->files, number)->for_rows;

	for (int twin = 0; twin < 2; twin++) {
		Path file = *path_at(work->files, number);
		if (!respell(work, &file))
			return 0;
		g_array_append_val(work->files, file);
	}
	path_at(work->files, number)->for_rows = work->files->len - 1;
	return work->files->len - 1;
}

/* Returns whether the operation ends a sequence. */
static bool skip_operands(DwarfCursor *program, unsigned code, DwarfCursor operand_counts)
{
	if (!code) {
		DwarfCursor operation = dwarf_take(program, dwarf_uleb(program));
		return dwarf_fixed(&operation, 1) == DW_LNE_end_sequence;
	}
	if (code > dwarf_left(&operand_counts))
		return false;
	if (code == DW_LNS_fixed_advance_pc)
		dwarf_take(program, 2);
	else
		for (unsigned i = 0; i < operand_counts.at[code - 1]; i++)
			dwarf_uleb(program);
	return false;
}

static bool put_program(Respelling *work, GByteArray *out)
{
	enum { FIXED_PARAMETERS = 6 };
	DwarfCursor program = work->table->program;
	DwarfCursor counts = dwarf_from(work->table->parameters, FIXED_PARAMETERS);
	uint64_t file = 1, written = DWARF_NO_OFFSET;
	while (dwarf_left(&program)) {
		const uint8_t *start = program.at;
		unsigned code = *program.at++;
		bool is_special = code > dwarf_left(&counts);
		if (code == DW_LNS_set_file && !is_special) {
			file = dwarf_uleb(&program);
			continue;
		}
		if ((is_special || code == DW_LNS_copy) && file != written) {
			guint number = number_for_rows(work, file);
			if (!number)
				return false;
			put_fixed(out, DW_LNS_set_file, 1);
			put_uleb(out, number);
			written = file;
		}
		if (skip_operands(&program, code, counts)) {
			file = 1;
			written = DWARF_NO_OFFSET;
		}
		put_cursor(out, (DwarfCursor){start, program.at, false});
	}
	return !program.has_failed && dwarf_left(&counts) >= DW_LNS_set_file;
}

LineStrings line_strings_read(const DwarfSections *sections)
{
	LineStrings strings = {g_byte_array_new(),
			       g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
	for (const char *text;
	     (text = dwarf_string_at(sections, DEBUG_LINE_STR, strings.contents->len));) {
		g_hash_table_insert(strings.offsets, g_strdup(text),
				    GUINT_TO_POINTER(strings.contents->len));
		put_text(strings.contents, text);
	}
	return strings;
}

void line_strings_clear(LineStrings *strings)
{
	g_byte_array_unref(strings->contents);
	g_hash_table_unref(strings->offsets);
}

static void put_path(const Respelling *work, GByteArray *out, const char *name)
{
	const LineStrings *strings = work->strings;
	if (!strings->contents->len) {
		put_text(out, name);
		return;
	}
	if (!g_hash_table_contains(strings->offsets, name)) {
		g_hash_table_insert(strings->offsets, g_strdup(name),
				    GUINT_TO_POINTER(strings->contents->len));
		put_text(strings->contents, name);
	}
	put_fixed(out, GPOINTER_TO_UINT(g_hash_table_lookup(strings->offsets, name)),
		  work->table->format.offset_size);
}

/* rpm's debugedit reads no DWARF 5 table whose names are stored in place. */
static void put_header(const Respelling *work, GByteArray *out)
{
	uint8_t form = work->strings->contents->len ? DW_FORM_line_strp : DW_FORM_string;
	const uint8_t folder_format[] = {1, DW_LNCT_path, form};
	const uint8_t file_format[] = {DW_LNCT_path, form, DW_LNCT_directory_index, DW_FORM_udata};
	put_cursor(out, work->table->parameters);
	g_byte_array_append(out, folder_format, sizeof folder_format);
	put_uleb(out, work->folders->len);
	for (guint i = 0; i < work->folders->len; i++)
		put_path(work, out, path_at(work->folders, i)->name);

	put_fixed(out, 2U + work->rest_count, 1);
	g_byte_array_append(out, file_format, sizeof file_format);
	g_byte_array_append(out, work->rest_format->data, work->rest_format->len);
	put_uleb(out, work->files->len);
	for (guint i = 0; i < work->files->len; i++) {
		const Path *file = path_at(work->files, i);
		put_path(work, out, file->name);
		put_uleb(out, file->folder);
		if (file->rest_size)
			g_byte_array_append(out, work->rests->data + file->rest, file->rest_size);
	}
}

static bool put_table(Respelling *work, GByteArray *out)
{
	const LineTable *table = work->table;
	DwarfCursor paths = {table->parameters.end, table->file_entries.end, false};
	g_autoptr(GByteArray) header = g_byte_array_new();
	g_autoptr(GByteArray) program = g_byte_array_new();
	if (!read_paths(work, &paths, work->folders) || !read_paths(work, &paths, work->files) ||
	    !separate_files(work) || !put_program(work, program))
		return false;
	put_header(work, header);
	line_table_put(out, table->format, header, program);
	return true;
}

bool line_table_append_respelled(GByteArray *section, const LineStrings *strings,
				 const DwarfSections *sections, const DwarfUnit *unit,
				 const LineTable *table, uint64_t *allowance)
{
	g_autoptr(GArray) folders = g_array_new(FALSE, FALSE, sizeof(Path));
	g_autoptr(GArray) files = g_array_new(FALSE, FALSE, sizeof(Path));
	g_autoptr(GByteArray) rests = g_byte_array_new();
	g_autoptr(GByteArray) rest_format = g_byte_array_new();
	g_autoptr(GStringChunk) texts = g_string_chunk_new(LONGEST_PATH);
	g_autoptr(GHashTable) spellings =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GHashTable) added_folders = g_hash_table_new(g_str_hash, g_str_equal);
	Respelling work = {sections,	unit, table, allowance, folders,       files,  rests,
			   rest_format, 0,    texts, spellings, added_folders, strings};
	return table->is_readable && table->format.version == 5 && put_table(&work, section);
}
