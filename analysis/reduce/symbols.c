#include "analysis/reduce/symbols.h"

#include "analysis/dwarf/put.h"

SymbolTable symbol_table_read(const Draft *draft, uint32_t type, bool keeps_offsets)
{
	GArray *symbols = elf_symbols(draft->image->file, type);
	return (SymbolTable){elf_section_of_type(draft->image->file, type), symbols,
			     g_new0(guint, symbols->len + 1),
			     g_byte_array_append(g_byte_array_new(), (const uint8_t *)"", 1),
			     keeps_offsets};
}

void symbol_table_clear(SymbolTable *table)
{
	g_array_unref(table->symbols);
	g_free(table->new_index);
	g_byte_array_unref(table->names);
}

uint32_t string_table_add(GByteArray *table, const char *text)
{
	uint32_t offset = *text ? table->len : 0;
	if (*text)
		put_text(table, text);
	return offset;
}

uint32_t symbol_table_add_name(const SymbolTable *table, const char *name, uint64_t old_offset)
{
	if (!table->keeps_offsets || !*name)
		return string_table_add(table->names, name);
	guint had = table->names->len, end = (guint)(old_offset + strlen(name) + 1);
	if (end > had)
		memset(g_byte_array_set_size(table->names, end)->data + had, 0, end - had);
	memcpy(table->names->data + old_offset, name, strlen(name) + 1);
	return (uint32_t)old_offset;
}

/* Without it, the code after a kept island would count as data. */
static bool ends_kept_island(const Image *image, const GArray *chunks, const ElfSymbol *entry)
{
	const Span *island = span_holding(image->islands, entry->symbol.st_value - 1);
	return g_str_has_prefix(entry->name, "$x") && island &&
	       chunks_keep(chunks, island->address);
}

static bool is_wanted(const Draft *draft, const GArray *chunks, const ElfSymbol *entry)
{
	const GElf_Sym *symbol = &entry->symbol;
	int type = GELF_ST_TYPE(symbol->st_info);
	if (type == STT_FILE || type == STT_SECTION || symbol->st_shndx == SHN_UNDEF)
		return false;
	const Chunk *chunk =
		symbol_is_placed(draft->image, symbol) ? chunk_at(chunks, symbol->st_value) : NULL;
	if (!chunk)
		return selection_keeps(draft->selection, RANK_FAR);
	return chunk->state == CHUNK_KEPT ||
	       (chunk->state == CHUNK_STUB && chunk->address == symbol->st_value) ||
	       ends_kept_island(draft->image, chunks, entry);
}

/* A file's name is part of those of the locals after it. */
static void choose_symbols(const SymbolTable *table, const Draft *draft, const GArray *chunks)
{
	guint file = 0;
	for (guint i = 1; i < table->symbols->len; i++) {
		const ElfSymbol *entry = &g_array_index(table->symbols, ElfSymbol, i);
		table->new_index[i] |= !chunks || is_wanted(draft, chunks, entry);
		if (GELF_ST_TYPE(entry->symbol.st_info) == STT_FILE)
			file = i;
		else if (table->new_index[i] && GELF_ST_BIND(entry->symbol.st_info) == STB_LOCAL)
			table->new_index[file] = 1;
	}
	table->new_index[0] = 0;
}

void symbol_table_write(SymbolTable *table, const Draft *draft, const GArray *chunks,
			Aliases *aliases)
{
	const Machine *machine = draft->image->machine;
	if (!table->section)
		return;
	choose_symbols(table, draft, chunks);
	g_autoptr(GArray) kept = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Elf64_Sym)), 1);
	guint locals = 1;
	for (guint i = 1; i < table->symbols->len; i++) {
		const ElfSymbol *entry = &g_array_index(table->symbols, ElfSymbol, i);
		Elf64_Sym symbol = entry->symbol;
		if (!table->new_index[i])
			continue;
		const Chunk *chunk = chunks && symbol_is_placed(draft->image, &symbol)
					     ? chunk_at(chunks, symbol.st_value)
					     : NULL;
		if (chunk && chunk->state == CHUNK_STUB && machine &&
		    (symbol.st_size || elf_symbol_is_function(entry)))
			symbol.st_size = MIN(chunk->size, machine->return_size);
		symbol.st_name = symbol_table_add_name(table, alias_of_symbol(aliases, entry),
						       symbol.st_name);
		table->new_index[i] = kept->len;
		g_array_append_val(kept, symbol);
		locals = GELF_ST_BIND(symbol.st_info) == STB_LOCAL ? kept->len : locals;
	}
	draft_shrink(draft, table->section, kept->data, kept->len * sizeof(Elf64_Sym));
	draft_section(draft, table->section)->header.sh_info = locals;
}
