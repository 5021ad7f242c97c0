/* What other modules find under a name is what they found before. */
#include <string.h>

#include "analysis/verify/check.h"

enum { MOST_REPORTED = 100, LONGEST_NAME = 4096 };

typedef struct {
	Comparison *comparison;
	const char *name;
	const GElf_Sym *before, *after;
	GHashTable *output_objects; /* The name of a data symbol in .symtab to its GElf_Sym. */
} SymbolPair;

static void report(const SymbolPair *pair, DefectKind kind, Level level, const char *what,
		   uint64_t before, uint64_t after)
{
	const Pairing *pairing = pair->comparison->pairing;
	const FunctionPair *function =
		pairing_function_at(pairing, SIDE_INPUT, pair->before->st_value);
	g_autofree char *message =
		g_strdup_printf("the dynamic symbol %.*s %s (0x%" G_GINT64_MODIFIER
				"x, now 0x%" G_GINT64_MODIFIER "x)",
				LONGEST_NAME, pair->name, what, before, after);
	Spot spot = {kind, level, {pair->before->st_value}, function, {"", ""}};
	if (function && pair->before->st_shndx != SHN_UNDEF &&
	    GELF_ST_TYPE(pair->before->st_info) != STT_TLS)
		comparison_report_at(pair->comparison, spot, "%s", message);
	else
		comparison_report(pair->comparison, kind, level, "%s", message);
}

static bool is_set_by_bolt(const char *name)
{
	static const char *const names[] = {"__hot_start", "__hot_end", "__hot_data_start",
					    "__hot_data_end", NULL};
	return g_strv_contains(names, name);
}

/* An absolute symbol does not move with the load address. */
static bool has_same_base(const SymbolPair *pair)
{
	uint16_t before = pair->before->st_shndx, after = pair->after->st_shndx;
	return (before == SHN_UNDEF) == (after == SHN_UNDEF) &&
	       (pair->comparison->pairing->images[SIDE_INPUT]->is_fixed ||
		(before == SHN_ABS) == (after == SHN_ABS));
}

static void compare_code(const SymbolPair *pair, const FunctionPair *function)
{
	const Pairing *pairing = pair->comparison->pairing;
	uint64_t before = pair->before->st_value, after = pair->after->st_value;
	const Entry *entry = pairing_entry(pairing, SIDE_INPUT, before);
	bool may_stay = !function->is_rewritten ||
			(pairing_keeps_old_code(pairing, before) &&
			 (!entry || GELF_ST_TYPE(pair->before->st_info) == STT_NOTYPE));
	const FunctionPair *holder =
		entry ? NULL : pairing_function_at(pairing, SIDE_OUTPUT, after);
	bool follows =
		entry ? after == entry->addresses[SIDE_OUTPUT]
		      : function->is_rewritten && holder &&
				holder->routines[SIDE_OUTPUT] == function->routines[SIDE_OUTPUT];
	if (!follows && !(may_stay && after == before)) {
		report(pair, DEFECT_SYMBOL_VALUE, LEVEL_ERROR,
		       "does not name its function's new place", before, after);
		return;
	}

	/* A split function has the size of its first part, and an inner entry none. */
	const Routine *routine = image_routine_at(pairing->images[SIDE_OUTPUT], after);
	uint64_t size = pair->after->st_size;
	bool fits = size == pair->before->st_size ||
		    (routine && size <= routine->address + routine->size - after);
	if (!fits)
		report(pair, DEFECT_SYMBOL_SIZE, LEVEL_WARNING,
		       "has a size that is not its function's", pair->before->st_size, size);
}

/* -reorder-data moves objects, and then both tables say so. */
static bool was_reordered(const SymbolPair *pair)
{
	const GElf_Sym *twin = g_hash_table_lookup(pair->output_objects, pair->name);
	return twin && twin->st_value == pair->after->st_value;
}

static void compare_symbol(const SymbolPair *pair)
{
	const GElf_Sym *before = pair->before, *after = pair->after;
	if (is_set_by_bolt(pair->name) || GELF_ST_TYPE(before->st_info) == STT_SECTION)
		return;
	if (before->st_info != after->st_info || before->st_other != after->st_other) {
		report(pair, DEFECT_SYMBOL_KIND, LEVEL_ERROR,
		       "has another binding, type or visibility",
		       (uint64_t)before->st_other << 8 | before->st_info,
		       (uint64_t)after->st_other << 8 | after->st_info);
		return;
	}

	bool has_moved = before->st_value != after->st_value;
	bool is_address = before->st_shndx != SHN_ABS && GELF_ST_TYPE(before->st_info) != STT_TLS;
	const FunctionPair *function = is_address
					       ? pairing_function_at(pair->comparison->pairing,
								     SIDE_INPUT, before->st_value)
					       : NULL;
	if (g_str_equal(pair->name, "_end") && (has_moved || !has_same_base(pair)))
		report(pair, DEFECT_END_SYMBOL, LEVEL_WARNING,
		       "no longer marks the end of the data", before->st_value, after->st_value);
	else if (!has_same_base(pair))
		report(pair, DEFECT_SYMBOL_VALUE, LEVEL_ERROR, "has another kind of section",
		       before->st_shndx, after->st_shndx);
	else if (function && function->routines[SIDE_OUTPUT])
		compare_code(pair, function);
	else if (has_moved && !function && !was_reordered(pair))
		report(pair, DEFECT_SYMBOL_VALUE, LEVEL_ERROR, "has moved", before->st_value,
		       after->st_value);
	else if (before->st_size != after->st_size && !function)
		report(pair, DEFECT_SYMBOL_SIZE, LEVEL_ERROR, "has another size", before->st_size,
		       after->st_size);
}

static GHashTable *reordered_objects(const Pairing *pairing)
{
	GHashTable *objects = g_hash_table_new(g_str_hash, g_str_equal);
	const Image *output = pairing->images[SIDE_OUTPUT];
	if (!pairing_has_flag(pairing, "reorder-data"))
		return objects;
	for (guint i = 1; i < output->symbols->len; i++) {
		const ElfSymbol *entry = image_symbol(output, i);
		if (!elf_symbol_is_function(entry))
			g_hash_table_insert(objects, (char *)entry->name, (gpointer)&entry->symbol);
	}
	return objects;
}

static const uint8_t *contents(const ElfFile *file, const ElfSection *section)
{
	return section ? elf_bytes(file, section->header.sh_offset, section->header.sh_size) : NULL;
}

/* These go by the symbols' numbers and names, which BOLT keeps, and hold no address. */
static void compare_tables(Comparison *comparison)
{
	static const struct {
		uint32_t type;
		DefectKind kind;
		const char *effect;
	} tables[] = {
		{SHT_GNU_versym, DEFECT_SYMBOL_VERSION, "have other versions"},
		{SHT_GNU_verdef, DEFECT_SYMBOL_VERSION, "have other versions"},
		{SHT_GNU_verneed, DEFECT_SYMBOL_VERSION, "need other versions"},
		{SHT_GNU_HASH, DEFECT_SYMBOL_LOOKUP, "may not be found"},
		{SHT_HASH, DEFECT_SYMBOL_LOOKUP, "may not be found"},
	};
	for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
		const ElfSection *before = elf_section_of_type(comparison->input, tables[i].type);
		const ElfSection *after = elf_section_of_type(comparison->output, tables[i].type);
		const uint8_t *old_bytes = contents(comparison->input, before);
		const uint8_t *new_bytes = contents(comparison->output, after);
		if (old_bytes && (!new_bytes || before->header.sh_size != after->header.sh_size ||
				  memcmp(old_bytes, new_bytes, before->header.sh_size) != 0))
			comparison_report(comparison, tables[i].kind, LEVEL_ERROR,
					  "%s has changed, so dynamic symbols %s", before->name,
					  tables[i].effect);
	}
}

static bool has_loaded_symbols(const ElfFile *file)
{
	const ElfSection *table = elf_section_of_type(file, SHT_DYNSYM);
	return table && elf_segment_at(file, table->header.sh_addr);
}

bool check_symbols(Comparison *comparison, GError **error G_GNUC_UNUSED)
{
	if (!has_loaded_symbols(comparison->input))
		return true;

	const Pairing *pairing = comparison->pairing;
	const GArray *inputs = pairing->images[SIDE_INPUT]->dynamic_symbols;
	const GArray *outputs = pairing->images[SIDE_OUTPUT]->dynamic_symbols;
	const GArray *defects = comparison->verification->defects;
	g_autoptr(GHashTable) objects = reordered_objects(pairing);
	compare_tables(comparison);

	for (guint i = 1; i < inputs->len && defects->len < MOST_REPORTED; i++) {
		const ElfSymbol *before = &g_array_index(inputs, ElfSymbol, i);
		const ElfSymbol *after =
			i < outputs->len ? &g_array_index(outputs, ElfSymbol, i) : NULL;
		if (after && strncmp(before->name, after->name, LONGEST_NAME) == 0)
			compare_symbol(&(SymbolPair){comparison, before->name, &before->symbol,
						     &after->symbol, objects});
		else
			comparison_report(comparison, DEFECT_SYMBOL_LOOKUP, LEVEL_ERROR,
					  "the dynamic symbol %.*s is no longer number %u",
					  LONGEST_NAME, before->name, i);
	}
	return true;
}
