#include "analysis/reduce/line_tables.h"

#include "analysis/debug/line_writer.h"
#include "analysis/dwarf/put.h"

enum { MD5_SIZE = 16 };

uint64_t debug_string_add(NewSections *sections, DebugSection section, const char *text)
{
	GByteArray *strings = new_section(sections, section);
	uint64_t offset = strings->len;
	put_text(strings, text);
	return offset;
}

static uint64_t path_form(const NewSections *sections)
{
	return dwarf_left(&sections->old->of[DEBUG_LINE_STR]) ? DW_FORM_line_strp : DW_FORM_string;
}

static void put_path(GByteArray *header, const LineTable *table, const char *path,
		     NewSections *sections)
{
	if (path_form(sections) == DW_FORM_string)
		put_text(header, path);
	else
		put_fixed(header, debug_string_add(sections, DEBUG_LINE_STR, path),
			  table->format.offset_size);
}

static void put_old_files(GByteArray *header, const LineTable *table, Aliases *aliases)
{
	for (guint i = 1; i < table->folders->len; i++)
		put_text(header, alias_of_text(aliases, table->folders->pdata[i]));
	put_fixed(header, 0, 1);
	for (guint i = 1; i < table->files->len; i++) {
		put_text(header, alias_of_text(aliases, line_table_file(table, i)->path));
		put_uleb(header, line_table_file(table, i)->folder);
		put_fixed(header, 0, 2); /* Its time and its size. */
	}
	put_fixed(header, 0, 1);
}

static void put_files(GByteArray *header, const LineTable *table, Aliases *aliases,
		      NewSections *sections)
{
	static const uint8_t no_checksum[MD5_SIZE];
	bool has_checksums = table->files->len && line_table_file(table, 0)->checksum;
	uint8_t form = (uint8_t)path_form(sections);
	const uint8_t folder_fields[] = {1, DW_LNCT_path, form};
	const uint8_t file_fields[] = {2 + has_checksums,	DW_LNCT_path,  form,
				       DW_LNCT_directory_index, DW_FORM_udata, DW_LNCT_MD5,
				       DW_FORM_data16};
	g_byte_array_append(header, folder_fields, sizeof folder_fields);
	put_uleb(header, table->folders->len);
	for (guint i = 0; i < table->folders->len; i++)
		put_path(header, table, alias_of_text(aliases, table->folders->pdata[i]), sections);

	g_byte_array_append(header, file_fields, 1U + 2 * file_fields[0]);
	put_uleb(header, table->files->len);
	for (guint i = 0; i < table->files->len; i++) {
		const SourceFile *file = line_table_file(table, i);
		const char *path = alias_of_text(aliases, file->path);
		put_path(header, table, path, sections);
		put_uleb(header, file->folder);
		/* A checksum would tell which file it was. */
		if (has_checksums)
			g_byte_array_append(header,
					    file->checksum && g_str_equal(path, file->path)
						    ? file->checksum
						    : no_checksum,
					    MD5_SIZE);
	}
}

bool line_table_reduce(const Image *image, const DwarfLines *lines, const LineTable *table,
		       Aliases *aliases, NewSections *sections)
{
	g_autoptr(GByteArray) header = g_byte_array_new();
	g_autoptr(GByteArray) program = g_byte_array_new();
	if (!line_program_of_routines(lines, table, image->routines, program))
		return false;
	put_cursor(header, table->parameters);
	if (table->format.version < 5)
		put_old_files(header, table, aliases);
	else
		put_files(header, table, aliases, sections);
	line_table_put(new_section(sections, DEBUG_LINE), table->format, header, program);
	return true;
}
