/*
 * The debug sections of a file, for the readers in units.h, lines.h and audit.h.
 *
 * Those read all of two files while a build waits. On one copy of CPython (9 MB of entries) libdw
 * takes 0.34 s and libdwarf longer, since both build what they read; and neither tells where in a
 * line table a file or a row is stored. The readers' time is linear in the sections' size.
 */
#pragma once

#include "analysis/dwarf/cursor.h"
#include "analysis/elf/file.h"

typedef enum {
	DEBUG_INFO,
	DEBUG_TYPES,
	DEBUG_ABBREV,
	DEBUG_LINE,
	DEBUG_STR,
	DEBUG_LINE_STR,
	DEBUG_STR_OFFSETS,
	DEBUG_ADDR,
	DEBUG_LOC,
	DEBUG_LOCLISTS,
	DEBUG_RANGES,
	DEBUG_RNGLISTS,
	DEBUG_ARANGES,
	DEBUG_GDB_INDEX,
	DEBUG_MACRO,
	DEBUG_SECTION_COUNT,
} DebugSection;

typedef struct {
	DwarfCursor of[DEBUG_SECTION_COUNT]; /* Empty when missing or damaged, and never NULL. */
	const ElfSection *headers[DEBUG_SECTION_COUNT]; /* NULL when missing. */
	ElfFile *file;
	GPtrArray *contents;
} DwarfSections;

/* Opens the file anew, so any thread may call it. Decompresses what is compressed. */
DwarfSections *dwarf_sections_open(const char *path, GError **error);
/* Of a .dwo file. */
DwarfSections *dwarf_sections_open_split(const char *path);
void dwarf_sections_free(DwarfSections *sections);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DwarfSections, dwarf_sections_free)

const char *dwarf_section_name(DebugSection section);

/* NULL unless the section has a string there. */
static inline const char *dwarf_string_at(const DwarfSections *sections, DebugSection section,
					  uint64_t offset)
{
	const DwarfCursor *strings = &sections->of[section];
	bool is_valid = offset < dwarf_left(strings) && !strings->end[-1];
	return is_valid ? (const char *)strings->at + offset : NULL;
}

/* Parts that overlap could be read again and again. False once the allowance is used up. */
static inline bool dwarf_spend(uint64_t *allowance, uint64_t bytes)
{
	*allowance -= MIN(bytes, *allowance);
	return *allowance > 0;
}

static inline uint64_t dwarf_allowance(const DwarfSections *sections, DebugSection section)
{
	return 4 * dwarf_left(&sections->of[section]) + 4096;
}
