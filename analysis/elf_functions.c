#include "analysis/elf_functions.h"

#include <string.h>

#include "analysis/elf_pointers.h"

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

static void add_name(ElfFunctions *functions, ElfFunction *function, char *name)
{
	if (!function) {
		g_free(name);
		return;
	}
	g_ptr_array_add(function->names, name);
	g_hash_table_insert(functions->by_name, name, function);
}

static bool sets_up_frame_pointer(const ElfFile *file, const ElfFunction *function)
{
	static const uint8_t endbr64[] = {0xf3, 0x0f, 0x1e, 0xfa},
			     mov_rsp_rbp[] = {0x48, 0x89, 0xe5};
	enum { PUSH_RBP = 0x55, PROLOGUE = 24 };
	size_t size = MIN(function->size, PROLOGUE);
	const uint8_t *code = elf_bytes_at_address(file, function->address, size);
	if (file->header.e_machine != EM_X86_64 || !code || size <= sizeof endbr64)
		return false;
	size_t first = memcmp(code, endbr64, sizeof endbr64) == 0 ? sizeof endbr64 : 0;
	return code[first] == PUSH_RBP && memmem(code, size, mov_rsp_rbp, sizeof mov_rsp_rbp);
}

/* NULL for data. Symbols at one address share a function. */
static ElfFunction *function_for(const ElfFile *file, GPtrArray *all, const GElf_Sym *symbol)
{
	int type = GELF_ST_TYPE(symbol->st_info);
	if (type != STT_FUNC && type != STT_GNU_IFUNC)
		return NULL;
	ElfFunction *function = all->len ? all->pdata[all->len - 1] : NULL;
	if (!function || function->address != symbol->st_value) {
		function = g_new0(ElfFunction, 1);
		function->names = g_ptr_array_new_with_free_func(g_free);
		function->address = symbol->st_value;
		g_ptr_array_add(all, function);
	}
	function->size = MAX(function->size, symbol->st_size);
	function->frame_pointer = sets_up_frame_pointer(file, function);
	return function;
}

static void function_free(gpointer function)
{
	g_ptr_array_unref(((ElfFunction *)function)->names);
	g_free(function);
}

ElfFunctions *elf_functions_read(const ElfFile *file)
{
	ElfFunctions *functions = g_new0(ElfFunctions, 1);
	functions->all = g_ptr_array_new_with_free_func(function_free);
	functions->by_name = g_hash_table_new(g_str_hash, g_str_equal);

	bool stripped = !elf_section_of_type(file, SHT_SYMTAB);
	g_autoptr(GArray) symbols = elf_symbols(file, stripped ? SHT_DYNSYM : SHT_SYMTAB);
	g_autoptr(GArray) placed = place_symbols(file, symbols);
	g_autoptr(GHashTable) counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	for (guint i = 0; i < placed->len; i++) {
		const PlacedSymbol *symbol = &g_array_index(placed, PlacedSymbol, i);
		const char *name = symbol->entry->name;
		ElfFunction *function = function_for(file, functions->all, &symbol->entry->symbol);
		if (function)
			function->is_stub |= elf_symbol_is_stub(file, symbol->entry);
		if (!is_local(symbol->entry)) {
			add_name(functions, function, g_strdup(name));
			continue;
		}
		/* Local data takes a number too. */
		add_name(functions, function, numbered(counts, name));
		if (*symbol->source) {
			g_autofree char *stem = g_strconcat(name, "/", symbol->source, NULL);
			add_name(functions, function, numbered(counts, stem));
		}
	}
	elf_pointers_mark(file, symbols, functions);
	return functions;
}

void elf_functions_free(ElfFunctions *functions)
{
	g_hash_table_unref(functions->by_name);
	g_ptr_array_unref(functions->all);
	g_free(functions);
}

ElfFunction *elf_function_at(const ElfFunctions *functions, uint64_t address)
{
	guint low = 0, high = functions->all->len;
	while (low < high) {
		guint middle = low + (high - low) / 2;
		if (((const ElfFunction *)functions->all->pdata[middle])->address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	ElfFunction *function = low ? functions->all->pdata[low - 1] : NULL;
	return function && address - function->address < MAX(function->size, 1) ? function : NULL;
}
