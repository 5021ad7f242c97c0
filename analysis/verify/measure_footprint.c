/* Finds no defect: it measures what the plan's cost needs, while the proofs are at hand. */
#include "analysis/elf/names.h"
#include "analysis/footprint/fetches.h"
#include "analysis/verify/check.h"
#include "profiles/fdata.h"
#include "profiles/profile.h"

static void add_name(const ElfSymbol *entry, char *name, void *symbols)
{
	g_hash_table_insert(symbols, name, (gpointer)entry);
}

static GHashTable *index_symbols(const Image *image)
{
	GHashTable *symbols = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	image_visit_names(image, add_name, symbols);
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
		comparison->verification->footprints = fetches_measure(branches, pairing, proofs);
	return true;
}
