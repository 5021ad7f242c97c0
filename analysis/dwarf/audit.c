#include "analysis/dwarf/audit.h"

#include "analysis/dwarf/entries.h"
#include "analysis/dwarf/locations.h"
#include "support/memory.h"

/* Judges the pending references into a range whose entries are all known. */
static void settle_references(DwarfWalk *walk, size_t first, uint64_t end)
{
	Reference *pending = walk->pending.data;
	size_t kept = first;
	for (size_t i = first; i < walk->pending.len; i++) {
		Reference reference = pending[i];
		walk->entry = reference.entry;
		if (reference.target >= end)
			pending[kept++] = reference;
		else if (!bit_is_set(walk->entry_starts, reference.target))
			walk_note_flaw(walk, reference.kind, reference.target);
	}
	walk->pending.len = kept;
}

static void walk_list(DwarfWalk *walk, uint32_t attribute, ValueClass class, uint64_t number)
{
	walk->audit->uses_indexes |= class == VALUE_LIST_INDEX;
	if (attribute == DW_AT_ranges)
		walk_range_list(walk, class, number);
	else if (dwarf_holds_location(attribute))
		walk_location_list(walk, class, number);
}

/* Units share their names, most of which come from headers. */
static uint32_t hash_of_name(DwarfWalk *walk, const char *text)
{
	HashedName *known = &walk->names[(uintptr_t)text / 4 % REMEMBERED_NAMES];
	if (known->text != text)
		*known = (HashedName){text, dwarf_text_hash(text)};
	return known->hash;
}

static void walk_string(DwarfWalk *walk, uint32_t attribute, DwarfValue value, UnitDigest *digest)
{
	const char *text = dwarf_string(walk->sections, walk->unit, value);
	walk->audit->uses_indexes |= value.class == VALUE_STRING_INDEX;
	if (value.class == VALUE_STRING_INDEX && text &&
	    value.number >= walk->unit->declared_strings)
		walk_note_flaw(walk, FLAW_STRING_TABLE, value.number);
	if (!text)
		walk_note_flaw(walk, FLAW_STRING, value.number);
	else if (attribute == DW_AT_name)
		digest->names += hash_of_name(walk, text);
}

static void walk_value(DwarfWalk *walk, uint32_t attribute, DwarfValue value,
		       const LineTable *lines, UnitDigest *digest)
{
	switch (value.class) {
	case VALUE_CONSTANT:
		if (attribute == DW_AT_decl_file || attribute == DW_AT_call_file) {
			const SourceFile *file = line_table_file(lines, value.number);
			digest->files += file ? file->hash : 0;
		} else if (walk->unit->format.version < 4) { /* It has no form for an offset. */
			walk_list(walk, attribute, value.class, value.number);
		}
		break;
	case VALUE_BLOCK:
	case VALUE_EXPRESSION:
		if (value.class == VALUE_EXPRESSION || dwarf_holds_location(attribute))
			walk_expression(walk, (DwarfCursor){value.bytes, value.bytes + value.number,
							    false});
		break;
	case VALUE_STRING:
	case VALUE_STRING_OFFSET:
	case VALUE_LINE_STRING_OFFSET:
	case VALUE_STRING_INDEX:
		walk_string(walk, attribute, value, digest);
		break;
	case VALUE_ADDRESS_INDEX:
		walk_address_index(walk, value.number);
		break;
	case VALUE_LIST_INDEX:
	case VALUE_SECTION_OFFSET:
		walk_list(walk, attribute, value.class, value.number);
		break;
	case VALUE_UNIT_REFERENCE:
	case VALUE_SECTION_REFERENCE:
		walk_note_reference(walk, FLAW_REFERENCE, value.class, value.number);
		break;
	}
}

/* False when they cannot be read to the end. */
static bool walk_entries(DwarfWalk *walk, const LineTable *lines, UnitDigest *digest)
{
	const DwarfUnit *unit = walk->unit;
	DwarfCursor cursor = unit->entries;
	uint64_t depth = 0;
	do {
		walk->entry = unit->offset + (uint64_t)(cursor.at - unit->start);
		uint64_t code = dwarf_uleb(&cursor);
		if (!code) {
			depth--;
			continue;
		}
		const Abbreviation *abbreviation = dwarf_abbreviation(unit->table, code);
		if (!abbreviation)
			return false;

		bit_set(walk->entry_starts, walk->entry);
		depth += abbreviation->has_children;
		const DwarfAttribute *attribute =
			abbreviation->count ? dwarf_attribute(unit->table, abbreviation, 0) : NULL;
		for (guint left = abbreviation->count; left; left--, attribute++) {
			DwarfValue value = dwarf_read_attribute(&cursor, unit, attribute);
			if (!attribute->plain.storage)
				digest->constants += attribute->constant * attribute->name;
			walk_value(walk, attribute->name, value, lines, digest);
		}
	} while (depth && dwarf_left(&cursor));

	/* Only padding may follow the root's last child: a debugger sees nothing there. */
	while (dwarf_left(&cursor) && !*cursor.at)
		cursor.at++;
	return !cursor.has_failed && !dwarf_left(&cursor);
}

static void walk_unit(DwarfWalk *walk, const DwarfUnit *unit)
{
	const LineTable *lines = dwarf_line_table(walk->audit->lines, unit);
	UnitDigest digest = {.unit = unit};
	size_t first_pending = walk->pending.len;
	walk->unit = unit;
	walk->entry = unit->offset;
	if (!unit->table || !walk_entries(walk, lines, &digest))
		walk_note_flaw(walk, FLAW_UNIT, DWARF_NO_OFFSET);
	else if (lines && !lines->is_readable)
		walk_note_flaw(walk, FLAW_UNIT, lines->offset);
	else if (!unit->is_type_unit)
		g_array_append_val(walk->audit->digests, digest);
	settle_references(walk, first_pending, unit->offset + unit->size);
}

DwarfAudit *dwarf_audit(const DwarfSections *sections)
{
	DwarfAudit *audit = g_new0(DwarfAudit, 1);
	audit->units = dwarf_units_read(sections);
	audit->lines = dwarf_lines_read(audit->units);
	audit->digests = g_array_new(FALSE, FALSE, sizeof(UnitDigest));

	uint64_t size =
		dwarf_left(&sections->of[DEBUG_INFO]) + dwarf_left(&sections->of[DEBUG_TYPES]);
	DwarfWalk walk = {audit, sections, .entry_starts = written_zeros(size / 8 + 1),

			  .names = written_zeros(sizeof(HashedName) * REMEMBERED_NAMES)};
	for (DebugSection i = DEBUG_LOC; i <= DEBUG_RNGLISTS; i++) {
		walk.seen_lists[i] = written_zeros(dwarf_left(&sections->of[i]) / 8 + 1);
		walk.allowances[i] = dwarf_allowance(sections, i);
	}
	for (guint i = 0; i < audit->units->units->len; i++)
		walk_unit(&walk, dwarf_unit(audit->units, i));
	settle_references(&walk, 0, size);

	for (DebugSection i = DEBUG_LOC; i <= DEBUG_RNGLISTS; i++)
		g_free(walk.seen_lists[i]);
	g_free(walk.entry_starts);
	g_free(walk.names);
	g_free(walk.pending.data);
	return audit;
}

void dwarf_audit_free(DwarfAudit *audit)
{
	g_array_unref(audit->digests);
	dwarf_lines_free(audit->lines);
	dwarf_units_free(audit->units);
	g_free(audit);
}
