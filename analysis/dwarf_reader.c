#include "analysis/dwarf_reader.h"

#include <string.h>
#include <unistd.h>

#include "analysis/dwarf_source.h"
#include "support/reading.h"

int dwarf_reader_note(DwarfReader *reader, int status)
{
	if (status != DW_DLV_ERROR)
		return status;
	reading_note_failure();
	if (!reader->problem)
		reader->problem = g_strdup(dwarf_errmsg(reader->error));
	dwarf_dealloc_error(reader->debug, reader->error);
	reader->error = NULL;
	return status;
}

DwarfReader *dwarf_reader_open(const char *path)
{
	g_autoptr(GError) error = NULL;
	DwarfReader *reader = g_new0(DwarfReader, 1);
	reader->fd = dwarf_source_open(path, &error);
	if (reader->fd >= 0) {
		dwarf_reader_note(reader,
				  dwarf_api_init(reader->fd, &reader->debug, &reader->error));
		return reader;
	}
	reader->problem = g_strdup(error->message);
	reader->refused = error->domain == G_FILE_ERROR;
	return reader;
}

void dwarf_reader_close(DwarfReader *reader)
{
	if (reader->die)
		dwarf_dealloc_die(reader->die);
	if (reader->debug)
		dwarf_api_finish(reader->debug);
	if (reader->fd >= 0)
		close(reader->fd);
	g_free(reader->problem);
	g_free(reader);
}

bool dwarf_reader_has_attribute(DwarfReader *reader, Dwarf_Half attribute)
{
	Dwarf_Bool present = false;
	dwarf_reader_note(reader, dwarf_hasattr(reader->die, attribute, &present, &reader->error));
	return present;
}

static int read_unit(DwarfReader *reader)
{
	Dwarf_Off abbreviations = 0;
	Dwarf_Half address_size = 0, offset_size = 0, extension_size = 0, type = 0;
	Dwarf_Unsigned type_offset = 0, next = 0;
	Dwarf_Sig8 signature;
	int status = dwarf_next_cu_header_d(reader->debug, !reader->in_types, &reader->size,
					    &reader->version, &abbreviations, &address_size,
					    &offset_size, &extension_size, &signature, &type_offset,
					    &next, &type, &reader->error);
	if (status == DW_DLV_OK)
		status = dwarf_siblingof_b(reader->debug, NULL, !reader->in_types, &reader->die,
					   &reader->error);
	if (dwarf_reader_note(reader, status) != DW_DLV_OK)
		return status;
	reader->dwarf64 = offset_size == 8;
	reader->type_unit = reader->in_types || type == DW_UT_type || type == DW_UT_split_type;
	reader->skeleton =
		type == DW_UT_skeleton || dwarf_reader_has_attribute(reader, DW_AT_GNU_dwo_name);
	return DW_DLV_OK;
}

bool dwarf_reader_next(DwarfReader *reader)
{
	if (reader->die)
		dwarf_dealloc_die(reader->die);
	reader->die = NULL;
	if (!reader->debug)
		return false;
	int status = read_unit(reader);
	if (status == DW_DLV_NO_ENTRY && !reader->in_types) {
		reader->in_types = true;
		status = read_unit(reader);
	}
	return status == DW_DLV_OK;
}

static const char *base_name(const char *path)
{
	const char *slash = strrchr(path, '/');
	return slash ? slash + 1 : path;
}

bool dwarf_reader_files(DwarfReader *reader, DwarfFileTable *table)
{
	char **names = NULL;
	Dwarf_Signed count = 0;
	*table = (DwarfFileTable){0};
	if (!dwarf_reader_has_attribute(reader, DW_AT_stmt_list))
		return true;
	int status = dwarf_reader_note(reader,
				       dwarf_srcfiles(reader->die, &names, &count, &reader->error));
	if (status != DW_DLV_OK)
		return status == DW_DLV_NO_ENTRY;

	table->count = (size_t)count;
	/* By base name, since two entries may reach one folder by different paths. */
	for (Dwarf_Signed i = 1; reader->version >= 5 && i < count; i++)
		table->main_file_twice |= g_str_equal(base_name(names[0]), base_name(names[i]));
	for (Dwarf_Signed i = 0; i < count; i++)
		dwarf_dealloc(reader->debug, names[i], DW_DLA_STRING);
	dwarf_dealloc(reader->debug, names, DW_DLA_LIST);
	return true;
}

Dwarf_Line_Context dwarf_reader_lines(DwarfReader *reader, bool *damaged)
{
	Dwarf_Unsigned version = 0;
	Dwarf_Small tables = 0;
	Dwarf_Line_Context context = NULL;
	int status = DW_DLV_NO_ENTRY;
	if (dwarf_reader_has_attribute(reader, DW_AT_stmt_list))
		status = dwarf_srclines_b(reader->die, &version, &tables, &context, &reader->error);
	*damaged = dwarf_reader_note(reader, status) == DW_DLV_ERROR;
	return status == DW_DLV_OK ? context : NULL;
}
