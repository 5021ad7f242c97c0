/* One symbol table, less the symbols of what was dropped. */
#pragma once

#include "analysis/reduce/aliases.h"
#include "analysis/reduce/chunks.h"

typedef struct {
	const ElfSection *section; /* NULL when the file has none. */
	GArray *symbols;	   /* ElfSymbol */
	guint *new_index;	   /* Set any to 1 to keep it; symbol_table_write() numbers them. */
	GByteArray *names;
	bool keeps_offsets;
} SymbolTable;

SymbolTable symbol_table_read(const Draft *draft, uint32_t type, bool keeps_offsets);
void symbol_table_clear(SymbolTable *table);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SymbolTable, symbol_table_clear)

/* The caller stores `names`, to which it may add. */
void symbol_table_write(SymbolTable *table, const Draft *draft, const GArray *chunks,
			Aliases *aliases);

/*
 * Returns its offset. Unless names change, each keeps its old one: the linker let them share their
 * ends, so apart they might not fit.
 */
uint32_t symbol_table_add_name(const SymbolTable *table, const char *name, uint64_t old_offset);

/* Returns its offset. */
uint32_t string_table_add(GByteArray *table, const char *text);
