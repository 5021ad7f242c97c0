#include "analysis/elf/names.h"

typedef struct {
	const ElfSymbol *entry;
	const char *source; /* From the STT_FILE symbol before it. */
} PlacedSymbol;

static bool is_local(const ElfSymbol *entry)
{
	return GELF_ST_BIND(entry->symbol.st_info) == STB_LOCAL;
}

/* By address; at one address a global comes first, so that it names the function. */
static int compare_symbols(gconstpointer left, gconstpointer right)
{
	const ElfSymbol *a = ((const PlacedSymbol *)left)->entry;
	const ElfSymbol *b = ((const PlacedSymbol *)right)->entry;
	if (a->symbol.st_value != b->symbol.st_value)
		return a->symbol.st_value < b->symbol.st_value ? -1 : 1;
	return is_local(a) - is_local(b);
}

static GArray *place_symbols(const ElfFile *file, const GArray *symbols)
{
	GArray *placed = g_array_new(FALSE, FALSE, sizeof(PlacedSymbol));
	const char *source = "";
	for (guint i = 0; i < symbols->len; i++) {
		const ElfSymbol *entry = &g_array_index(symbols, ElfSymbol, i);
		size_t section = entry->symbol.st_shndx;
		if (GELF_ST_TYPE(entry->symbol.st_info) == STT_FILE)
			source = entry->name;
		else if (*entry->name && section < file->section_count &&
			 (file->sections[section].header.sh_flags & SHF_ALLOC))
			g_array_append_vals(placed, &(PlacedSymbol){entry, source}, 1);
	}
	g_array_sort(placed, compare_symbols);
	return placed;
}

static char *numbered(GHashTable *counts, const char *stem)
{
	guint number = GPOINTER_TO_UINT(g_hash_table_lookup(counts, stem)) + 1;
	g_hash_table_insert(counts, g_strdup(stem), GUINT_TO_POINTER(number));
	return g_strdup_printf("%s/%u", stem, number);
}

void image_visit_names(const Image *image, NameVisitor *visit, void *data)
{
	g_autoptr(GArray) placed = place_symbols(image->file, image->symbols);
	g_autoptr(GHashTable) counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	for (guint i = 0; i < placed->len; i++) {
		const PlacedSymbol *symbol = &g_array_index(placed, PlacedSymbol, i);
		const ElfSymbol *entry = symbol->entry;
		visit(entry,
		      is_local(entry) ? numbered(counts, entry->name) : g_strdup(entry->name),
		      data);
		if (is_local(entry) && *symbol->source) {
			g_autofree char *stem = g_strconcat(entry->name, "/", symbol->source, NULL);
			visit(entry, numbered(counts, stem), data);
		}
	}
}
