/* The line tables that a file's units name, and the source line of an address. */
#pragma once

#include "analysis/dwarf/units.h"

typedef struct {
	const char *name; /* Without its folder, which BOLT spells anew when it inlines. */
	uint32_t hash;	  /* Of the name. */
	const char *path; /* As it is stored. */
	uint64_t folder;
	const uint8_t *checksum; /* MD5, or NULL. */
} SourceFile;

typedef struct {
	uint8_t instruction_size, line_range, first_special;
	int8_t line_base;
	bool starts_as_statement;
	DwarfCursor operand_counts;
} LineEncoding;

typedef struct {
	uint64_t offset;
	DwarfFormat format;
	DwarfCursor parameters;		   /* The header from its length to its folders. */
	DwarfCursor file_entries, program; /* Where they are stored. */
	GArray *files;	    /* SourceFile, by number; before DWARF 5, 0 has no name. */
	GPtrArray *folders; /* By number; 0 is that of the compilation. */
	GArray *sequences;  /* LineSequence, in their stored order. */
	LineEncoding encoding;
	bool is_readable;
	bool repeats_first_file; /* As GCC's DWARF 5 does. */
} LineTable;

enum { ROW_IS_STATEMENT = 1, ROW_ENDS_PROLOGUE = 2, ROW_STARTS_EPILOGUE = 4 };

typedef struct {
	uint64_t address;
	uint32_t line, file, discriminator;
	uint16_t column, flags;
} LineRow;

static inline LineRow line_row_at_start(const LineEncoding *encoding)
{
	return (LineRow){0, 1, 1, .flags = encoding->starts_as_statement ? ROW_IS_STATEMENT : 0};
}

/* Rows of rising addresses, each of which holds until the next. */
typedef struct {
	uint64_t start, end;
	uint64_t reach; /* The highest end of this one and those before it. */
	guint first, count;
	const LineTable *table;
} LineSequence;

typedef struct {
	GHashTable *tables;
	GArray *rows;
	GArray *sequences; /* By their start; without the code that the linker discarded. */
} DwarfLines;

typedef struct {
	const LineTable *table;
	const SourceFile *file; /* NULL when the table has no file of the row's number. */
	uint32_t line;
} SourceLine;

/* Never NULL. The units' sections must outlast it. */
DwarfLines *dwarf_lines_read(const DwarfUnits *units);
void dwarf_lines_free(DwarfLines *lines);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DwarfLines, dwarf_lines_free)

/* Whether any table has `repeats_first_file`. It reads headers only. */
bool dwarf_lists_main_file_twice(const DwarfUnits *units);

/* NULL when the unit names none. */
const LineTable *dwarf_line_table(const DwarfLines *lines, const DwarfUnit *unit);

static inline const SourceFile *line_table_file(const LineTable *table, uint64_t number)
{
	return table && number < table->files->len
		       ? &g_array_index(table->files, SourceFile, number)
		       : NULL;
}

/* NULL when none covers the address. */
const LineSequence *dwarf_sequence_at(const DwarfLines *lines, uint64_t address);
/* Of several at one address, the last, as debuggers choose. */
const LineRow *dwarf_row_at(const DwarfLines *lines, const LineSequence *sequence,
			    uint64_t address);

/* Appends a table. `header` is from its parameters on. */
void line_table_put(GByteArray *out, DwarfFormat format, const GByteArray *header,
		    const GByteArray *program);

/* Folded code has a line for each of its origins. */
enum { MOST_SOURCE_LINES = 16 };

/* Each lookup starts where the last one ended, since the next address is mostly near. */
typedef struct {
	const DwarfLines *lines;
	const LineSequence *sequence; /* NULL, or one that overlaps no other. */
	const LineRow *row;	      /* Of that sequence. */
} LineFinder;

/* Returns how many it found. */
guint dwarf_lines_at(LineFinder *finder, uint64_t address,
		     SourceLine found[static MOST_SOURCE_LINES]);

/* "file.c:12" */
char *source_line_text(const SourceLine *line);

/* Of the start of a text, so that the time is bounded. */
uint32_t dwarf_text_hash(const char *text);
