/*
 * The output's debug sections, written from the input's and from the map of addresses. Every entry
 * keeps its offset, so references, operands and the indexes of names stay right as they are.
 */
#pragma once

#include "analysis/code/address_map.h"
#include "analysis/dwarf/entries.h"

/* What the input's addresses become. */
typedef struct {
	const AddressMap *map;
	const Moves *moves;
} Translator;

/* Of a function, a label or a variable. */
static inline uint64_t translate_address(const Translator *translator, uint64_t address)
{
	uint64_t moved = moves_forward(translator->moves, address);
	return moved != address ? moved : address_map_start(translator->map, address);
}

/* Of an attribute that holds an address, and is no bound of a range. */
static inline uint64_t translate_point(const Translator *translator, const UnitView *view,
				       const DwarfEntry *entry, const StoredValue *stored)
{
	uint64_t address = dwarf_address(view, stored);
	return dwarf_is_return_address(entry, stored) ? address_map_end(translator->map, address)
						      : address_map_start(translator->map, address);
}

/* The new contents of one file's sections. One that is NULL stays as the input has it. */
typedef struct {
	const DwarfSections *old;
	GByteArray *of[DEBUG_SECTION_COUNT];
	GHashTable *
		abbreviations; /* Each AbbreviationTable that is in use, to its NewAbbreviations. */
} NewSections;

void new_sections_init(NewSections *sections, const DwarfSections *old);
void new_sections_clear(NewSections *sections);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NewSections, new_sections_clear)

/* Starts empty. */
GByteArray *new_section(NewSections *sections, DebugSection section);
/* Starts as the input's. */
GByteArray *new_section_from_old(NewSections *sections, DebugSection section);
/* The place in the new contents of a byte of the old, which must have been copied. */
uint8_t *new_place(NewSections *sections, DebugSection section, const uint8_t *old);

/* Writes a number as its form says, in the bytes of the old one. False if it does not fit. */
bool store_number(uint8_t *place, const StoredValue *old, uint64_t number);
/* As LEB128, padded to a size. */
bool store_uleb(uint8_t *place, size_t size, uint64_t number);
