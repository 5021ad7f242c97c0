/* A walk over the units of a binary's debug info, compressed or not. Private to analysis/. */
#pragma once

#include "analysis/dwarf_api.h"
#include "analysis/elf_file.h"

typedef struct {
	Dwarf_Debug debug;
	Dwarf_Error error;
	int fd;
	char *problem; /* The first error that libdwarf gave. */
	bool refused;  /* By the system, so the problem says nothing about the file. */
	bool in_types; /* The walk has gone on to .debug_types. */

	/* The current unit. */
	Dwarf_Die die;
	Dwarf_Unsigned size;
	Dwarf_Half version;
	bool dwarf64;
	bool type_unit;
	bool skeleton;
} DwarfReader;

/* Never NULL: a file that cannot be read has a `problem` and no units. */
DwarfReader *dwarf_reader_open(const char *path);
void dwarf_reader_close(DwarfReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DwarfReader, dwarf_reader_close)

/* False after the last unit, and at one that cannot be read. */
bool dwarf_reader_next(DwarfReader *reader);

/* Takes a libdwarf status and keeps its error as the problem. Returns the status. */
int dwarf_reader_note(DwarfReader *reader, int status);

bool dwarf_reader_has_attribute(DwarfReader *reader, Dwarf_Half attribute);

typedef struct {
	size_t count;
	bool main_file_twice; /* Entry 0 of a DWARF 5 table is repeated. */
} DwarfFileTable;

/* False when the current unit's file table is damaged. */
bool dwarf_reader_files(DwarfReader *reader, DwarfFileTable *table);

/* The current unit's line program, or NULL; `*damaged` tells unreadable from absent. */
Dwarf_Line_Context dwarf_reader_lines(DwarfReader *reader, bool *damaged);
