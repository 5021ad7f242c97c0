/* Finds no defect: it measures what the plan's cost needs, while the proofs are at hand. */
#include "analysis/code/traffic.h"
#include "profiles/fdata.h"
#include "profiles/profile.h"
#include "verify/check.h"

typedef struct {
	const ElfSymbol *symbol;
	const char *file;
} Local;

static int compare_locals(gconstpointer left, gconstpointer right)
{
	uint64_t a = ((const Local *)left)->symbol->symbol.st_value;
	uint64_t b = ((const Local *)right)->symbol->symbol.st_value;
	return (a > b) - (a < b);
}

/* Takes the stem. */
static void add_numbered(GHashTable *symbols, GHashTable *counts, char *stem, const Local *local)
{
	guint number = GPOINTER_TO_UINT(g_hash_table_lookup(counts, stem)) + 1;
	g_hash_table_insert(symbols, g_strdup_printf("%s/%u", stem, number),
			    (gpointer)local->symbol);
	g_hash_table_insert(counts, stem, GUINT_TO_POINTER(number));
}

/* By each name that a profile may use: `name`, `name/N` and `name/FILE/N`. */
static GHashTable *index_symbols(const Image *image)
{
	GHashTable *symbols = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GArray) locals = g_array_new(FALSE, FALSE, sizeof(Local));
	const char *file = "";
	for (guint i = 0; i < image->symbols->len; i++) {
		const ElfSymbol *each = image_symbol(image, i);
		if (ELF64_ST_TYPE(each->symbol.st_info) == STT_FILE)
			file = each->name;
		else if (!*each->name || !image_region_at(image, each->symbol.st_value))
			continue;
		else if (ELF64_ST_BIND(each->symbol.st_info) == STB_LOCAL)
			g_array_append_val(locals, ((Local){each, file}));
		else
			g_hash_table_insert(symbols, g_strdup(each->name), (gpointer)each);
	}

	g_autoptr(GHashTable) counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_array_sort(locals, compare_locals);
	for (guint i = 0; i < locals->len; i++) {
		const Local *local = &g_array_index(locals, Local, i);
		const char *name = local->symbol->name;
		add_numbered(symbols, counts, g_strdup(name), local);
		add_numbered(symbols, counts, g_strconcat(name, "/", local->file, NULL), local);
	}
	return symbols;
}

static uint64_t address_of(GHashTable *symbols, FdataLocation location)
{
	const ElfSymbol *found = location.name ? g_hash_table_lookup(symbols, location.name) : NULL;
	return found ? found->symbol.st_value + location.offset : 0;
}

static bool read_branches(const char *path, const Image *image, Branches *branches)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(FdataReader) reader = fdata_open(path, NULL);
	g_autoptr(GHashTable) symbols = index_symbols(image);
	for (FdataLine line; reader && fdata_next(reader, &line, &error);)
		if (line.kind == FDATA_BRANCH && line.count)
			branches_add(branches, address_of(symbols, line.from),
				     address_of(symbols, line.to), line.count);
	branches_finish(branches);
	return reader && !error;
}

bool measure_footprint(Comparison *comparison, GError **error G_GNUC_UNUSED)
{
	const char *profile = comparison->request->weighing_profile;
	const Pairing *pairing = comparison->pairing;
	if (!profile || pairing->is_instrumented || !pairing->images[SIDE_INPUT]->machine ||
	    !pairing->images[SIDE_OUTPUT]->machine || profile_format(profile) != PROFILE_FDATA)
		return true;

	g_autoptr(Branches) branches = branches_new(pairing->images[SIDE_INPUT]);
	bool is_read = read_branches(profile, pairing->images[SIDE_INPUT], branches);
	const Proof *proofs = comparison_await_proofs(comparison);
	if (is_read && proofs)
		comparison->verification->footprints = traffic_measure(branches, pairing, proofs);
	return true;
}
