#include "analysis/debug/abbreviations.h"

#include "analysis/dwarf/put.h"

typedef struct {
	const Abbreviation *old;
	uint64_t code; /* The old one's, for a root entry: all of those change. */
	bool keeps_low, has_filler;
	uint8_t form; /* Of DW_AT_ranges. */
} Variant;

typedef struct {
	GArray *variants;
	uint64_t next_code;
	guint offset; /* 0 until it is written. */
} NewAbbreviations;

static void free_table(gpointer table)
{
	g_array_unref(((NewAbbreviations *)table)->variants);
	g_free(table);
}

static NewAbbreviations *table_for(NewSections *sections, const AbbreviationTable *old)
{
	if (!sections->abbreviations)
		sections->abbreviations = g_hash_table_new_full(NULL, NULL, NULL, free_table);
	NewAbbreviations *table = g_hash_table_lookup(sections->abbreviations, old);
	if (!table) {
		table = g_new0(NewAbbreviations, 1);
		table->variants = g_array_new(FALSE, FALSE, sizeof(Variant));
		table->next_code =
			g_array_index(old->abbreviations, Abbreviation, old->abbreviations->len - 1)
				.code +
			1;
		g_hash_table_insert(sections->abbreviations, (gpointer)old, table);
	}
	return table;
}

static const Variant *known_variant(const NewAbbreviations *table, const Abbreviation *old,
				    bool keeps_low, bool has_filler)
{
	for (guint i = 0; i < table->variants->len; i++) {
		const Variant *variant = &g_array_index(table->variants, Variant, i);
		if (variant->old == old && variant->keeps_low == keeps_low &&
		    variant->has_filler == has_filler)
			return variant;
	}
	return NULL;
}

static size_t size_of(const StoredValue *stored)
{
	return (size_t)(stored->end - stored->start);
}

bool root_keeps_low(const DwarfUnit *unit, const DwarfEntry *root)
{
	return root->high->attribute->form != DW_FORM_udata &&
	       size_of(root->high) >= unit->format.offset_size;
}

/* `code` has the room that is left for the abbreviation's. */
static void move_values(uint8_t *code, size_t room, const DwarfUnit *unit, const DwarfEntry *entry,
			uint64_t ranges, bool keeps_low)
{
	uint8_t values[(size_t)(entry->end - entry->start) + sizeof ranges], *next = values;
	for (const StoredValue *stored = entry->values;
	     stored < entry->values + entry->abbreviation->count; stored++) {
		size_t size = stored == entry->high		   ? unit->format.offset_size
			      : stored == entry->low && !keeps_low ? 0
								   : size_of(stored);
		next = mempcpy(next,
			       stored == entry->high ? (const uint8_t *)&ranges
						     : code + (stored->start - entry->start),
			       size);
	}
	// cppcheck-suppress uninitvar ; what `next` has not passed is not read
	memcpy(code + room, values, (size_t)(next - values));
}

static size_t code_size(uint64_t code)
{
	return (g_bit_storage(code) + 6) / 7;
}

/* A code cannot be padded: LLVM assumes its size, and debugedit reads four bytes at most. */
static const Variant *variant_for(NewAbbreviations *table, Variant wanted, size_t room,
				  bool is_root)
{
	for (int has_filler = 0; has_filler < 2; has_filler++) {
		const Variant *known =
			known_variant(table, wanted.old, wanted.keeps_low, has_filler);
		wanted.has_filler = has_filler;
		wanted.code = known ? known->code : is_root ? wanted.old->code : table->next_code;
		if (has_filler ? room <= code_size(wanted.code) : room != code_size(wanted.code))
			continue;
		if (known ||
		    (is_root && known_variant(table, wanted.old, wanted.keeps_low, !has_filler)))
			return known;
		table->next_code += !is_root;
		g_array_append_val(table->variants, wanted);
		return &g_array_index(table->variants, Variant, table->variants->len - 1);
	}
	return NULL;
}

bool entry_give_ranges(NewSections *sections, const DwarfUnit *unit, const DwarfEntry *entry,
		       uint64_t ranges, bool may_keep_low)
{
	enum { LARGEST_ENTRY = 1 << 16 };
	NewAbbreviations *table = table_for(sections, unit->table);
	bool is_root = entry->start == unit->entries.at;
	uint8_t *code = new_place(sections, DEBUG_INFO, entry->start);
	uint8_t form = unit->format.version >= 4       ? DW_FORM_sec_offset
		       : unit->format.offset_size == 8 ? DW_FORM_data8
						       : DW_FORM_data4;
	for (int keeps_low = is_root ? root_keeps_low(unit, entry) : may_keep_low;
	     keeps_low >= 0 && entry->end - entry->start < LARGEST_ENTRY;
	     keeps_low -= 1 + is_root) {
		size_t freed = (size_t)(entry->values->start - entry->start) +
			       size_of(entry->high) + (keeps_low ? 0 : size_of(entry->low));
		size_t room = freed - MIN(freed, unit->format.offset_size);
		const Variant *variant = variant_for(
			table, (Variant){entry->abbreviation, .keeps_low = keeps_low, .form = form},
			room, is_root);
		if (!variant)
			continue;
		move_values(code, room, unit, entry, ranges, keeps_low);
		memset(code, ' ', room - 1);
		code[room - 1] = '\0';
		return store_uleb(code, code_size(variant->code), variant->code);
	}
	return false;
}

static void put_abbreviation(GByteArray *out, const AbbreviationTable *table,
			     const Abbreviation *old, const Variant *variant)
{
	put_uleb(out, variant ? variant->code : old->code);
	put_uleb(out, old->tag);
	put_fixed(out, old->has_children, 1);
	if (variant && variant->has_filler) {
		put_uleb(out, DW_AT_description);
		put_uleb(out, DW_FORM_string);
	}
	for (guint i = 0; i < old->count; i++) {
		DwarfAttribute attribute = *dwarf_attribute(table, old, i);
		if (variant && attribute.name == DW_AT_low_pc && !variant->keeps_low)
			continue;
		if (variant && attribute.name == DW_AT_high_pc)
			attribute = (DwarfAttribute){.name = DW_AT_ranges, .form = variant->form};
		put_uleb(out, attribute.name);
		put_uleb(out, attribute.form);
		if (attribute.form == DW_FORM_implicit_const)
			put_sleb(out, attribute.constant);
	}
	put_fixed(out, 0, 2);
}

static void put_table(GByteArray *out, const AbbreviationTable *old, const NewAbbreviations *table)
{
	for (guint i = 0; i < old->abbreviations->len; i++) {
		const Abbreviation *each = &g_array_index(old->abbreviations, Abbreviation, i);
		const Variant *root = NULL;
		for (guint j = 0; j < table->variants->len; j++)
			root = g_array_index(table->variants, Variant, j).code == each->code
				       ? &g_array_index(table->variants, Variant, j)
				       : root;
		put_abbreviation(out, old, each, root);
	}
	for (guint i = 0; i < table->variants->len; i++) {
		const Variant *variant = &g_array_index(table->variants, Variant, i);
		if (variant->code != variant->old->code)
			put_abbreviation(out, old, variant->old, variant);
	}
	put_fixed(out, 0, 1);
}

void abbreviations_finish(NewSections *sections, const DwarfUnits *units)
{
	for (guint i = 0; sections->abbreviations && i < units->units->len; i++) {
		const DwarfUnit *unit = dwarf_unit(units, i);
		NewAbbreviations *table =
			unit->is_type_unit
				? NULL
				: g_hash_table_lookup(sections->abbreviations, unit->table);
		if (!table)
			continue;
		GByteArray *out = new_section_from_old(sections, DEBUG_ABBREV);
		if (!table->offset) {
			table->offset = out->len;
			put_table(out, unit->table, table);
		}
		/* After the length and the version; in DWARF 5 also the type and the size of
		 * addresses. */
		size_t field = (unit->format.offset_size == 8 ? 12 : 4) +
			       (unit->format.version >= 5 ? 4 : 2);
		store_fixed(new_place(sections, DEBUG_INFO, unit->start + field), table->offset,
			    unit->format.offset_size);
	}
}
