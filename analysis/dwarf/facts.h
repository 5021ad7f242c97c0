/* What a binary's debug info is made of. */
#pragma once

#include <glib.h>
#include <stdint.h>

#define DWARF_NEWEST_VERSION 5

typedef struct {
	unsigned units; /* Type units included. */
	unsigned units_by_version[DWARF_NEWEST_VERSION + 1];
	unsigned dwarf64_units;
	unsigned split_units;
	unsigned type_units;
	unsigned file_tables;
	unsigned file_entries;
	unsigned duplicate_file_tables; /* DWARF 5 with the main file twice, as from GCC. */
	unsigned file_zero_tables;	/* DWARF 5 with the main file as 0 only, as from clang. */
	GArray *file_zero_code;
	char *problem; /* Why the rest could not be read, or NULL. */
} DwarfFacts;

DwarfFacts *dwarf_facts_read(const char *path);
void dwarf_facts_free(DwarfFacts *facts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DwarfFacts, dwarf_facts_free)

/* Numbers, from 1, the unit of the code at an address if it is a file-zero unit; else 0. */
unsigned dwarf_file_zero_unit_at(const DwarfFacts *facts, uint64_t address);
