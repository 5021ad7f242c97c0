/* What the parts of an audit share. Private to analysis/. */
#pragma once

#include "analysis/dwarf/flaws.h"
#include "support/vector.h"

typedef struct {
	uint64_t entry, target;
	FlawKind kind;
} Reference;

enum { REMEMBERED_NAMES = 1 << 14 };

typedef struct {
	const char *text;
	uint32_t hash;
} HashedName;

typedef struct {
	DwarfAudit *audit;
	const DwarfSections *sections;
	const DwarfUnit *unit;
	uint64_t entry; /* The offset of the one that is being read. */

	uint8_t *entry_starts; /* A bit for each offset. */
	Vector pending;	       /* Reference: those whose target had not been reached. */
	uint8_t *seen_lists[DEBUG_SECTION_COUNT];
	uint64_t allowances[DEBUG_SECTION_COUNT];
	HashedName *names;
} DwarfWalk;

static inline bool bit_is_set(const uint8_t *bits, uint64_t index)
{
	return bits[index / 8] >> index % 8 & 1;
}

static inline void bit_set(uint8_t *bits, uint64_t index)
{
	bits[index / 8] |= (uint8_t)(1 << index % 8);
}

void walk_note_flaw(DwarfWalk *walk, FlawKind kind, uint64_t value);
void walk_note_reference(DwarfWalk *walk, FlawKind kind, ValueClass class, uint64_t offset);
void walk_address_index(DwarfWalk *walk, uint64_t index);
