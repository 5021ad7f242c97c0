/*
 * BOLT keeps a unit's entries in their order, so each has its twin in the input. A unit gets
 * abbreviations of its own, with codes as long as those that they replace: no entry moves.
 */
#include "analysis/dwarf/constants.h"

#include "analysis/dwarf/lines.h"
#include "analysis/dwarf/put.h"

enum { LARGEST_SECTION = 1 << 30, LONGEST_CODE = 4, CODE_BITS = 7 };

typedef struct {
	const Abbreviation *abbreviation;
	uint32_t offset, code_size; /* In the unit. */
} Entry;

typedef struct {
	const DwarfUnit *unit;
	GArray *entries;
	guint shape; /* A hash of what BOLT leaves alone. */
} Listing;

/* What became of one of the output's abbreviations within a unit. */
typedef struct {
	GBytes *first;
	bool is_mixed; /* Its entries had different values. */
} Use;

typedef struct {
	GByteArray *abbreviations, *unit_bytes;
	GHashTable *uses;  /* From a code to its Use. */
	GHashTable *codes; /* From the text of a new abbreviation to its code, or 0. */
	guint last_code[LONGEST_CODE + 1];
} Recoding;

static bool list_entries(const DwarfSections *sections, const DwarfUnit *unit, Listing *listing)
{
	DwarfCursor cursor = unit->entries;
	*listing = (Listing){unit, g_array_set_size(listing->entries, 0), 0};
	if (!unit->table || unit->format.version < 5 || unit->size > LARGEST_SECTION)
		return false;
	while (dwarf_left(&cursor)) {
		const uint8_t *start = cursor.at;
		uint64_t code = dwarf_uleb(&cursor);
		if (!code)
			continue;
		Entry entry = {dwarf_abbreviation(unit->table, code),
			       (uint32_t)(start - unit->start), (uint32_t)(cursor.at - start)};
		if (!entry.abbreviation || entry.code_size > LONGEST_CODE)
			return false;
		g_array_append_val(listing->entries, entry);
		listing->shape = listing->shape * 31 + entry.abbreviation->tag;
		for (guint i = 0; i < entry.abbreviation->count; i++) {
			const DwarfAttribute *attribute =
				dwarf_attribute(unit->table, entry.abbreviation, i);
			DwarfValue value = dwarf_read_attribute(&cursor, unit, attribute);
			const char *name = attribute->name == DW_AT_name
						   ? dwarf_string(sections, unit, value)
						   : NULL;
			listing->shape += name ? dwarf_text_hash(name) : 0;
		}
	}
	return !cursor.has_failed;
}

static const Entry *entry_at(const Listing *listing, guint index)
{
	return &g_array_index(listing->entries, Entry, index);
}

static uint64_t constant_of(const Listing *listing, guint index, const DwarfAttribute *sought)
{
	const Abbreviation *abbreviation = entry_at(listing, index)->abbreviation;
	for (guint i = 0; i < abbreviation->count; i++) {
		const DwarfAttribute *attribute =
			dwarf_attribute(listing->unit->table, abbreviation, i);
		if (attribute->name == sought->name && attribute->form == sought->form)
			return attribute->constant;
	}
	return sought->constant;
}

/* An entry's abbreviation without its code, and with the constants that `source` has there. */
static GBytes *text_of(const Listing *listing, guint index, const Listing *source)
{
	const Abbreviation *abbreviation = entry_at(listing, index)->abbreviation;
	GByteArray *text = g_byte_array_sized_new(32);
	put_uleb(text, abbreviation->tag);
	put_fixed(text, abbreviation->has_children, 1);
	for (guint i = 0; i < abbreviation->count; i++) {
		const DwarfAttribute *attribute =
			dwarf_attribute(listing->unit->table, abbreviation, i);
		put_uleb(text, attribute->name);
		put_uleb(text, attribute->form);
		if (attribute->form == DW_FORM_implicit_const)
			put_sleb(text, constant_of(source, index, attribute));
	}
	put_fixed(text, 0, 2);
	return g_byte_array_free_to_bytes(text);
}

static bool has_constants(const Listing *listing, guint index)
{
	const Abbreviation *abbreviation = entry_at(listing, index)->abbreviation;
	for (guint i = 0; i < abbreviation->count; i++)
		if (dwarf_attribute(listing->unit->table, abbreviation, i)->form ==
		    DW_FORM_implicit_const)
			return true;
	return false;
}

static void define(Recoding *recoding, uint64_t code, GBytes *text)
{
	put_uleb(recoding->abbreviations, code);
	g_byte_array_append(recoding->abbreviations, g_bytes_get_data(text, NULL),
			    (guint)g_bytes_get_size(text));
}

static gpointer code_at(const Listing *listing, guint index)
{
	return GUINT_TO_POINTER((guint)entry_at(listing, index)->abbreviation->code);
}

static void note_uses(Recoding *recoding, const Listing *after, const Listing *before)
{
	for (guint i = 0; i < after->entries->len; i++) {
		Use *use = g_hash_table_lookup(recoding->uses, code_at(after, i));
		if (use && (use->is_mixed || !has_constants(after, i)))
			continue;
		g_autoptr(GBytes) text = text_of(after, i, before);
		if (use)
			use->is_mixed = !g_bytes_equal(use->first, text);
		else
			g_hash_table_insert(
				recoding->uses, code_at(after, i),
				g_memdup2(&(Use){g_bytes_ref(text), false}, sizeof(Use)));
	}
}

/* 0 when the unit uses every code of that size. */
static guint code_for(Recoding *recoding, GBytes *text, unsigned size)
{
	guint limit = 1U << CODE_BITS * size, *last = &recoding->last_code[size];
	guint code = GPOINTER_TO_UINT(g_hash_table_lookup(recoding->codes, text));
	if (code && code < limit)
		return code;
	*last = MAX(*last, (limit >> CODE_BITS) - 1);
	while (*last + 1 < limit) {
		if (g_hash_table_contains(recoding->uses, GUINT_TO_POINTER(++*last)))
			continue;
		g_hash_table_insert(recoding->codes, g_bytes_ref(text), GUINT_TO_POINTER(*last));
		define(recoding, *last, text);
		return *last;
	}
	return 0;
}

/* Returns whether the entry has its constants now. Without a code to spare, it keeps its zeros. */
static bool recode(Recoding *recoding, const Listing *after, const Listing *before, guint index)
{
	const Entry *entry = entry_at(after, index);
	Use *use = g_hash_table_lookup(recoding->uses, code_at(after, index));
	if (use->first) {
		g_autoptr(GBytes) plain = text_of(after, index, after);
		define(recoding, entry->abbreviation->code, use->is_mixed ? plain : use->first);
		g_clear_pointer(&use->first, g_bytes_unref);
	}
	if (!use->is_mixed)
		return has_constants(after, index);

	g_autoptr(GBytes) text = text_of(after, index, before);
	guint code = code_for(recoding, text, entry->code_size);
	for (guint i = 0; code && i < entry->code_size; i++)
		recoding->unit_bytes->data[entry->offset + i] =
			(uint8_t)((code >> CODE_BITS * i & 0x7f) |
				  (i + 1 < entry->code_size ? 0x80 : 0));
	return code != 0;
}

/* Returns the unit's new bytes, and adds its table to `abbreviations`. */
static GByteArray *restore_unit(const Listing *after, const Listing *before,
				GByteArray *abbreviations, unsigned *restored)
{
	const DwarfUnit *unit = after->unit;
	g_autoptr(GHashTable) uses = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	g_autoptr(GHashTable) codes = g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
							    (GDestroyNotify)g_bytes_unref, NULL);
	Recoding recoding = {abbreviations, g_byte_array_new(), uses, codes, {0}};
	g_byte_array_append(recoding.unit_bytes, unit->start, (guint)unit->size);

	/* After the length, the version, the kind of unit and the size of an address. */
	unsigned size = unit->format.offset_size, field = (size == 8 ? 12 : 4) + 4;
	uint64_t offset = GUINT64_TO_LE((uint64_t)abbreviations->len);
	memcpy(recoding.unit_bytes->data + field, &offset, size);

	note_uses(&recoding, after, before);
	for (guint i = 0; i < after->entries->len; i++)
		*restored += recode(&recoding, after, before, i);
	put_fixed(abbreviations, 0, 1);
	return recoding.unit_bytes;
}

/* BOLT changes the order of units. Those of one shape keep theirs. */
static GHashTable *units_by_shape(const DwarfUnits *units)
{
	GHashTable *queues = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_queue_free);
	g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(Entry));
	Listing listing = {.entries = entries};
	for (guint i = 0; i < units->units->len; i++) {
		if (!list_entries(units->sections, dwarf_unit(units, i), &listing))
			continue;
		gpointer shape = GUINT_TO_POINTER(listing.shape);
		if (!g_hash_table_contains(queues, shape))
			g_hash_table_insert(queues, shape, g_queue_new());
		g_queue_push_tail(g_hash_table_lookup(queues, shape), (gpointer)listing.unit);
	}
	return queues;
}

unsigned dwarf_restore_constants(const DwarfSections *input, const DwarfSections *output,
				 ElfEdit *edit)
{
	const ElfSection *info = elf_section_named(output->file, ".debug_info");
	const ElfSection *section = elf_section_named(output->file, ".debug_abbrev");
	if (!info || !section ||
	    ((info->header.sh_flags | section->header.sh_flags) & SHF_COMPRESSED) ||
	    dwarf_left(&output->of[DEBUG_ABBREV]) > LARGEST_SECTION)
		return 0;

	g_autoptr(DwarfUnits) old_units = dwarf_units_read(input);
	g_autoptr(DwarfUnits) units = dwarf_units_read(output);
	g_autoptr(GHashTable) twins = units_by_shape(old_units);
	g_autoptr(GArray) old_entries = g_array_new(FALSE, FALSE, sizeof(Entry));
	g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(Entry));
	g_autoptr(GByteArray) abbreviations = g_byte_array_new();
	Listing before = {.entries = old_entries}, after = {.entries = entries};
	unsigned restored = 0;
	put_cursor(abbreviations, output->of[DEBUG_ABBREV]);
	for (guint i = 0; i < units->units->len && abbreviations->len <= LARGEST_SECTION; i++) {
		const DwarfUnit *unit = dwarf_unit(units, i);
		if (unit->offset >= info->header.sh_size || !list_entries(output, unit, &after))
			continue;
		GQueue *queue = g_hash_table_lookup(twins, GUINT_TO_POINTER(after.shape));
		const DwarfUnit *twin = queue ? g_queue_pop_head(queue) : NULL;
		if (!twin || !list_entries(input, twin, &before) ||
		    old_entries->len != entries->len)
			continue;
		g_autoptr(GByteArray) bytes =
			restore_unit(&after, &before, abbreviations, &restored);
		elf_edit_patch(edit, info->header.sh_offset + unit->offset, bytes->data,
			       bytes->len);
	}
	elf_edit_set_contents(edit, (size_t)(section - output->file->sections),
			      g_byte_array_free_to_bytes(g_steal_pointer(&abbreviations)));
	return restored;
}
