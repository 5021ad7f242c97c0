#include "analysis/elf/functions.h"

#include <string.h>

#include "analysis/elf/names.h"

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

typedef struct {
	const ElfFile *file;
	ElfFunctions *functions;
} Listing;

static void add_name(const ElfSymbol *entry, char *name, void *data)
{
	ElfFunctions *functions = ((Listing *)data)->functions;
	const ElfFile *file = ((Listing *)data)->file;
	ElfFunction *function = function_for(file, functions->all, &entry->symbol);
	if (!function) {
		g_free(name);
		return;
	}
	function->is_stub |= elf_symbol_is_stub(file, entry);
	g_ptr_array_add(function->names, name);
	g_hash_table_insert(functions->by_name, name, function);
}

ElfFunctions *elf_functions_read(const Image *image)
{
	ElfFunctions *functions = g_new(ElfFunctions, 1);
	*functions = (ElfFunctions){g_ptr_array_new_with_free_func(function_free),
				    g_hash_table_new(g_str_hash, g_str_equal)};
	if (image)
		image_visit_names(image, add_name, &(Listing){image->file, functions});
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
