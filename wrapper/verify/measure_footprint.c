/* Finds no defect: it measures what the plan's cost needs, while the proofs are at hand. */
#include <math.h>

#include "analysis/code/traffic.h"
#include "profiles/fdata.h"
#include "profiles/profile.h"
#include "verify/check.h"

#define PAGE 4096
#define LARGEST_COUNT 1e16 /* Keeps sums of a damaged profile's counts within 63 bits. */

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

static bool read_branches(const char *path, const Image *image, Flow *flow)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(FdataReader) reader = fdata_open(path, NULL);
	g_autoptr(GHashTable) symbols = index_symbols(image);
	for (FdataLine line; reader && fdata_next(reader, &line, &error);)
		if (line.kind == FDATA_BRANCH && line.count)
			flow_add(flow,
				 (Edge){address_of(symbols, line.from),
					address_of(symbols, line.to)},
				 line.count);
	return reader && !error;
}

static GArray *pages_of(const GArray *lines)
{
	GArray *pages = g_array_new(FALSE, FALSE, sizeof(HotLine));
	for (guint i = 0; i < lines->len; i++) {
		HotLine line = g_array_index(lines, HotLine, i);
		HotLine *last = pages->len ? &g_array_index(pages, HotLine, pages->len - 1) : NULL;
		line.address /= PAGE;
		if (last && last->address == line.address)
			last->runs = MAX(last->runs, line.runs);
		else
			g_array_append_val(pages, line);
	}
	return pages;
}

/*
 * Che's approximation of an LRU cache: an entry is still there if it was used within the time in
 * which `capacity` different ones are. That time, as a share of the run, is found by bisection.
 */
static double misses_of(const GArray *entries, double capacity)
{
	double low = 0, high = 1, misses = 0;
	for (int round = 0; round < 64; round++) {
		double time = (low + high) / 2, held = 0;
		misses = 0;
		for (guint i = 0; i < entries->len; i++) {
			double runs = g_array_index(entries, HotLine, i).runs;
			double absent = exp(-runs * time);
			held += 1 - absent;
			misses += runs * absent;
		}
		*(held > capacity ? &high : &low) = time;
	}
	return misses;
}

/* Each set is a cache of its own, so hot lines that lie scattered evict one another. */
static double line_misses_of(const GArray *lines)
{
	enum { WAYS = 8, SETS = CACHED_LINES / WAYS };
	double misses = 0;
	for (unsigned set = 0; set < SETS; set++) {
		g_autoptr(GArray) rivals = g_array_new(FALSE, FALSE, sizeof(HotLine));
		for (guint i = 0; i < lines->len; i++)
			if (g_array_index(lines, HotLine, i).address / CACHE_LINE % SETS == set)
				g_array_append_val(rivals, g_array_index(lines, HotLine, i));
		misses += misses_of(rivals, WAYS);
	}
	return misses;
}

static uint64_t whole(double count)
{
	return (uint64_t)round(fmin(count, LARGEST_COUNT));
}

static Footprint footprint_of(const Traffic *traffic)
{
	g_autoptr(GArray) pages = pages_of(traffic->lines);
	return (Footprint){traffic->lines->len,
			   pages->len,
			   whole(traffic->instructions),
			   whole(traffic->taken_branches),
			   whole(line_misses_of(traffic->lines)),
			   whole(misses_of(pages, CACHED_PAGES))};
}

bool measure_footprint(Comparison *comparison, GError **error G_GNUC_UNUSED)
{
	const char *profile = comparison->request->weighing_profile;
	const Pairing *pairing = comparison->pairing;
	if (!profile || pairing->is_instrumented || !pairing->images[SIDE_INPUT]->machine ||
	    !pairing->images[SIDE_OUTPUT]->machine || profile_format(profile) != PROFILE_FDATA)
		return true;

	g_autoptr(Flow) flow = flow_new(pairing);
	bool is_read = read_branches(profile, pairing->images[SIDE_INPUT], flow);
	const Proof *proofs = comparison_await_proofs(comparison);
	if (!is_read || !proofs)
		return true;

	g_auto(Traffic) input = {0};
	g_auto(Traffic) output = {0};
	flow_measure(flow, proofs, &input, &output);
	comparison->verification->footprints =
		(Footprints){footprint_of(&input), footprint_of(&output)};
	return true;
}
