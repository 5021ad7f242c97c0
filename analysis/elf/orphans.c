#include "analysis/elf/orphans.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

typedef struct {
	guint index;
	const ElfSymbol *fragment, *parent;
	bool is_disputed;
} Orphan;

/* "f" for "f.cold" and "f.cold.2"; NULL for the name of anything else. */
static char *parent_name(const char *name)
{
	const char *suffix = g_strrstr(name, ".cold");
	if (!suffix || suffix == name)
		return NULL;
	const char *rest = suffix + strlen(".cold");
	if (*rest == '.' && g_ascii_isdigit(rest[1]))
		rest += 1 + strspn(rest + 1, "0123456789");
	return *rest ? NULL : g_strndup(name, (size_t)(suffix - name));
}

bool elf_is_orphan(const ElfFunctions *functions, const char *name)
{
	if (!strstr(name, ".cold"))
		return false;
	g_autofree char *symbol = g_strndup(name, strcspn(name, "/"));
	g_autofree char *parent = parent_name(symbol);
	g_autofree char *local = parent ? g_strconcat(parent, "/1", NULL) : NULL;
	return parent && !g_hash_table_contains(functions->by_name, parent) &&
	       !g_hash_table_contains(functions->by_name, local);
}

static Orphan *orphan(const GArray *orphans, guint index)
{
	return &g_array_index(orphans, Orphan, index);
}

static GArray *list_orphans(const GArray *symbols)
{
	GArray *orphans = g_array_new(FALSE, FALSE, sizeof(Orphan));
	g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
	for (guint i = 1; i < symbols->len; i++)
		if (elf_symbol_is_function(&g_array_index(symbols, ElfSymbol, i)))
			g_hash_table_add(names, (char *)g_array_index(symbols, ElfSymbol, i).name);
	for (guint i = 1; i < symbols->len; i++) {
		const ElfSymbol *entry = &g_array_index(symbols, ElfSymbol, i);
		g_autofree char *parent =
			elf_symbol_is_function(entry) ? parent_name(entry->name) : NULL;
		if (parent && !g_hash_table_contains(names, parent))
			g_array_append_vals(orphans, &(Orphan){.index = i, .fragment = entry}, 1);
	}
	return orphans;
}

static int compare_addresses(gconstpointer left, gconstpointer right)
{
	uint64_t a = ((const Orphan *)left)->fragment->symbol.st_value;
	uint64_t b = ((const Orphan *)right)->fragment->symbol.st_value;
	return (a > b) - (a < b);
}

static int compare_indexes(gconstpointer left, gconstpointer right)
{
	guint a = ((const Orphan *)left)->index, b = ((const Orphan *)right)->index;
	return (a > b) - (a < b);
}

static int locate_address(const void *address, const void *element)
{
	const GElf_Sym *symbol = &((const Orphan *)element)->fragment->symbol;
	uint64_t wanted = *(const uint64_t *)address;
	return wanted < symbol->st_value ? -1 : wanted - symbol->st_value >= symbol->st_size;
}

/* Between sections a compiler uses only the long forms of jmp and jcc. */
static void claim_orphans(const ElfFile *file, const ElfSymbol *function, GArray *orphans)
{
	const GElf_Sym *symbol = &function->symbol;
	const uint8_t *code = elf_bytes_at_address(file, symbol->st_value, symbol->st_size);
	int32_t distance;
	for (uint64_t at = 0; code && at + 1 + sizeof distance <= symbol->st_size; at++) {
		if (code[at] != 0xe9 && !(at && code[at - 1] == 0x0f && code[at] >> 4 == 8))
			continue;
		memcpy(&distance, code + at + 1, sizeof distance);
		uint64_t target = symbol->st_value + at + 1 + sizeof distance + (uint64_t)distance;
		Orphan *found = bsearch(&target, orphans->data, orphans->len, sizeof(Orphan),
					locate_address);
		if (!found || found->fragment->symbol.st_value == symbol->st_value)
			continue;
		found->is_disputed |=
			found->parent && found->parent->symbol.st_value != symbol->st_value;
		found->parent = function;
	}
}

static bool find_parents(const ElfFile *file, const GArray *symbols, GArray *orphans)
{
	g_array_sort(orphans, compare_addresses);
	for (guint i = 1; i < symbols->len; i++)
		if (elf_symbol_is_function(&g_array_index(symbols, ElfSymbol, i)))
			claim_orphans(file, &g_array_index(symbols, ElfSymbol, i), orphans);
	g_array_sort(orphans, compare_indexes);
	for (guint i = 0; i < orphans->len; i++)
		if (!orphan(orphans, i)->parent || orphan(orphans, i)->is_disputed)
			return false;
	return true;
}

typedef struct {
	GArray *symbols; /* Elf64_Sym */
	GString *names;
	guint *new_index;
	guint old_count;
} Table;

/* An alias goes just before its fragment, since BOLT tells locals of one name apart by their file.
 * That of a global fragment is the last of the locals. */
static void add_aliases(Table *table, const GArray *symbols, const GArray *orphans, guint locals)
{
	for (guint i = 0, next = 0; i < symbols->len; i++) {
		for (; next < orphans->len && MIN(orphan(orphans, next)->index, locals) == i;
		     next++) {
			g_autofree char *name = parent_name(orphan(orphans, next)->fragment->name);
			Elf64_Sym alias = orphan(orphans, next)->parent->symbol;
			alias.st_name = (uint32_t)table->names->len;
			alias.st_info = ELF64_ST_INFO(STB_LOCAL, STT_FUNC);
			g_string_append_len(table->names, name, (gssize)strlen(name) + 1);
			g_array_append_val(table->symbols, alias);
		}
		table->new_index[i] = table->symbols->len;
		g_array_append_vals(table->symbols, &g_array_index(symbols, ElfSymbol, i).symbol,
				    1);
	}
}

static bool write_relocations(const ElfFile *file, const GElf_Shdr *header, const Table *table,
			      int fd, GError **error)
{
	const uint8_t *bytes = elf_bytes(file, header->sh_offset, header->sh_size);
	if (!bytes)
		return true;
	g_autofree Elf64_Rela *entries = g_memdup2(bytes, header->sh_size);
	for (size_t i = 0; i < header->sh_size / sizeof *entries; i++) {
		uint64_t info = entries[i].r_info;
		if (ELF64_R_SYM(info) < table->old_count)
			entries[i].r_info = ELF64_R_INFO(table->new_index[ELF64_R_SYM(info)],
							 ELF64_R_TYPE(info));
	}
	return elf_write_at(fd, entries, header->sh_size, header->sh_offset, error);
}

/* The two tables have grown, so they go to the end of the file. */
static bool write_sections(const ElfFile *file, const ElfSection *symtab, const Table *table,
			   int fd, GError **error)
{
	size_t index = (size_t)(symtab - file->sections), names_index = symtab->header.sh_link;
	GElf_Shdr symbols = symtab->header, names = file->sections[names_index].header;
	symbols.sh_offset = (file->size + 7) / 8 * 8;
	symbols.sh_size = table->symbols->len * sizeof(Elf64_Sym);
	symbols.sh_info += table->symbols->len - table->old_count;
	names.sh_offset = symbols.sh_offset + symbols.sh_size;
	names.sh_size = table->names->len;
	uint64_t headers = file->header.e_shoff;
	bool written =
		elf_write_at(fd, elf_bytes(file, 0, file->size), file->size, 0, error) &&
		elf_write_at(fd, table->symbols->data, symbols.sh_size, symbols.sh_offset, error) &&
		elf_write_at(fd, table->names->str, names.sh_size, names.sh_offset, error) &&
		elf_write_at(fd, &symbols, sizeof symbols, headers + index * sizeof symbols,
			     error) &&
		elf_write_at(fd, &names, sizeof names, headers + names_index * sizeof names, error);
	for (size_t i = 1; written && i < file->section_count; i++) {
		const GElf_Shdr *header = &file->sections[i].header;
		if (header->sh_type == SHT_RELA && header->sh_link == index)
			written = write_relocations(file, header, table, fd, error);
	}
	return written;
}

static bool refuse(GError **error)
{
	g_set_error_literal(error, ANALYSIS_ERROR, 0, "the parent of a fragment cannot be told");
	return false;
}

bool elf_write_with_parents(const ElfFile *file, const char *path, GError **error)
{
	const ElfSection *symtab = elf_section_of_type(file, SHT_SYMTAB);
	if (!symtab || symtab->header.sh_link >= file->section_count || !elf_is_native64(file) ||
	    file->header.e_machine != EM_X86_64 || elf_section_of_type(file, SHT_SYMTAB_SHNDX))
		return refuse(error);
	const GElf_Shdr *strtab = &file->sections[symtab->header.sh_link].header;
	const uint8_t *names = elf_bytes(file, strtab->sh_offset, strtab->sh_size);
	g_autoptr(GArray) symbols = elf_symbols(file, SHT_SYMTAB);
	g_autoptr(GArray) orphans = list_orphans(symbols);
	if (!names || !orphans->len || !find_parents(file, symbols, orphans))
		return refuse(error);

	g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(Elf64_Sym));
	g_autoptr(GString) strings = g_string_new_len((const char *)names, (gssize)strtab->sh_size);
	g_autofree guint *new_index = g_new(guint, symbols->len);
	Table table = {entries, strings, new_index, symbols->len};
	add_aliases(&table, symbols, orphans, symtab->header.sh_info);

	int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0700);
	if (fd < 0)
		return elf_fail_errno(error);
	bool written = write_sections(file, symtab, &table, fd, error);
	close(fd);
	return written;
}
