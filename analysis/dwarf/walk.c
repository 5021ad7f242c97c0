#include "analysis/dwarf/walk.h"

void walk_note_flaw(DwarfWalk *walk, FlawKind kind, uint64_t value)
{
	Flaw *flaw = &walk->audit->flaws[kind];
	if (!flaw->count++)
		*flaw = (Flaw){1, walk->entry, value};
}

void walk_note_reference(DwarfWalk *walk, FlawKind kind, ValueClass class, uint64_t offset)
{
	bool is_local = class == VALUE_UNIT_REFERENCE;
	uint64_t limit = is_local ? walk->unit->size : dwarf_left(&walk->sections->of[DEBUG_INFO]);
	Reference reference = {walk->entry, offset + (is_local ? walk->unit->offset : 0), kind};
	if (offset >= limit)
		walk_note_flaw(walk, kind, reference.target);
	else if (!bit_is_set(walk->entry_starts, reference.target))
		*(Reference *)vector_add(&walk->pending, sizeof reference) = reference;
}

void walk_address_index(DwarfWalk *walk, uint64_t index)
{
	DwarfCursor table = dwarf_from(walk->sections->of[DEBUG_ADDR], walk->unit->address_base);
	walk->audit->uses_indexes = true;
	if (index > UINT32_MAX ||
	    (index + 1) * walk->unit->format.address_size > dwarf_left(&table))
		walk_note_flaw(walk, FLAW_ADDRESS, index);
}
