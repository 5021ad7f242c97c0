#include "analysis/reduce/tables.h"

#include "analysis/elf/crel.h"
#include "analysis/reduce/symbols.h"

#ifndef DT_RELR /* Before glibc 2.36. */
#define DT_RELRSZ 35
#define DT_RELR 36
#endif

typedef struct {
	const Draft *draft;
	const GArray *chunks;
	Aliases *aliases;
	SymbolTable *linked, *loaded; /* .symtab and .dynsym */
	GHashTable *imports;	 /* The names that kept relocations use, less their versions. */
	GHashTable *relocations; /* The Elf64_Rela that are left, by their ElfSection. */
} Tables;

static bool is_loaded(const ElfSection *section)
{
	return section->header.sh_flags & SHF_ALLOC;
}

static SymbolTable *symbols_of(const Tables *tables, const ElfSection *relocations)
{
	return is_loaded(relocations) ? tables->loaded : tables->linked;
}

/* BOLT names an entry of the PLT by the relocation of its slot. */
static bool is_slot_in_use(const Tables *tables, uint64_t place, const char *name)
{
	const Region *region = image_region_at(tables->draft->image, place);
	return region && g_str_has_prefix(region->section->name, ".got") &&
	       g_hash_table_contains(tables->imports, name);
}

static void choose_relocations(const Tables *tables, const ElfSection *section)
{
	SymbolTable *table = symbols_of(tables, section);
	GArray *kept = g_array_new(FALSE, FALSE, sizeof(Elf64_Rela));
	for (uint64_t i = 0; i < section->header.sh_size / sizeof(Elf64_Rela); i++) {
		Elf64_Rela each;
		memcpy(&each, draft_bytes(tables->draft, section) + i * sizeof each, sizeof each);
		guint index = ELF64_R_SYM(each.r_info);
		if (index >= MAX(table->symbols->len, 1))
			continue;
		const char *name =
			index ? g_array_index(table->symbols, ElfSymbol, index).name : "";
		if (!chunks_keep(tables->chunks, each.r_offset) &&
		    !(is_loaded(section) && is_slot_in_use(tables, each.r_offset, name)))
			continue;
		g_array_append_val(kept, each);
		table->new_index[index] = 1;
		if (*name && !is_loaded(section))
			g_hash_table_add(tables->imports, g_strndup(name, strcspn(name, "@")));
	}
	g_hash_table_insert(tables->relocations, (gpointer)section, kept);
}

/* BOLT reads none that are compact, or are for what is not loaded. */
static void choose_all_relocations(const Tables *tables, bool are_loaded)
{
	const ElfFile *file = tables->draft->image->file;
	for (const ElfSection *each = file->sections; each < file->sections + file->section_count;
	     each++) {
		uint32_t type = each->header.sh_type;
		if ((type != SHT_RELA && type != SHT_CREL) || is_loaded(each) != are_loaded)
			continue;
		if (type == SHT_RELA &&
		    (are_loaded ||
		     is_loaded(&file->sections[each->header.sh_info % file->section_count])))
			choose_relocations(tables, each);
		else
			draft_section(tables->draft, each)->is_removed = true;
	}
}

static void write_relocations(gpointer section, gpointer entries, gpointer data)
{
	const Tables *tables = data;
	GArray *kept = entries;
	for (guint i = 0; i < kept->len; i++) {
		Elf64_Rela *each = &g_array_index(kept, Elf64_Rela, i);
		each->r_info = ELF64_R_INFO(
			symbols_of(tables, section)->new_index[ELF64_R_SYM(each->r_info)],
			ELF64_R_TYPE(each->r_info));
	}
	draft_shrink(tables->draft, section, kept->data, kept->len * sizeof(Elf64_Rela));
}

static bool write_packed_relocations(const Tables *tables, const ElfSection *section)
{
	enum { WORD = sizeof(uint64_t), BITS = 63 };
	const GArray *all = tables->draft->image->dynamic_relocations;
	g_autoptr(GArray) words = g_array_new(FALSE, FALSE, WORD);
	uint64_t base = 0; /* Of the last word's bits; after an address, of the next word's. */
	for (guint i = 0; i < all->len; i++) {
		const DynamicRelocation *each = &g_array_index(all, DynamicRelocation, i);
		if (each->type || !chunks_keep(tables->chunks, each->place))
			continue;
		bool has_bits = words->len && (g_array_index(words, uint64_t, words->len - 1) & 1);
		if (has_bits && each->place - base >= (uint64_t)BITS * WORD) {
			base += (uint64_t)BITS * WORD;
			has_bits = false;
		}
		uint64_t distance = each->place - base;
		if (!words->len || distance >= (uint64_t)BITS * WORD || distance % WORD) {
			g_array_append_val(words, each->place);
			base = each->place + WORD;
			continue;
		}
		if (!has_bits)
			g_array_append_val(words, (uint64_t){1});
		g_array_index(words, uint64_t, words->len - 1) |= UINT64_C(2) << distance / WORD;
	}
	return draft_shrink(tables->draft, section, words->data, words->len * sizeof(uint64_t));
}

/* The section that the entry with this tag leads to, or NULL. */
static const ElfSection *section_of_tag(const Image *image, Elf_Data *entries, int64_t tag)
{
	GElf_Dyn entry;
	for (int i = 0; gelf_getdyn(entries, i, &entry) && entry.d_tag; i++)
		if (entry.d_tag == tag && image_region_at(image, entry.d_un.d_ptr))
			return image_region_at(image, entry.d_un.d_ptr)->section;
	return NULL;
}

static uint64_t size_by_tag(const Tables *tables, Elf_Data *entries, int64_t tag, uint64_t old)
{
	const ElfSection *section = old ? section_of_tag(tables->draft->image, entries, tag) : NULL;
	return section ? draft_section(tables->draft, section)->header.sh_size : 0;
}

static uint64_t count_relative(const Tables *tables, Elf_Data *entries)
{
	const Image *image = tables->draft->image;
	const GArray *kept =
		g_hash_table_lookup(tables->relocations, section_of_tag(image, entries, DT_RELA));
	guint count = 0;
	while (kept && count < kept->len &&
	       elf_relocation_kind(image->file,
				   ELF64_R_TYPE(g_array_index(kept, Elf64_Rela, count).r_info))
			       .role == RELOCATION_RELATIVE)
		count++;
	return count;
}

/* False when the entry goes. */
static bool update_entry(const Tables *tables, Elf_Data *entries, GElf_Dyn *entry)
{
	const ElfFile *file = tables->draft->image->file;
	uint64_t *value = &entry->d_un.d_val;
	int64_t tag = entry->d_tag;
	if (tag == DT_NEEDED || tag == DT_SONAME || tag == DT_RPATH || tag == DT_RUNPATH) {
		const char *text =
			tables->loaded->section
				? elf_strptr(file->elf, tables->loaded->section->header.sh_link,
					     *value)
				: NULL;
		*value = symbol_table_add_name(
			tables->loaded, alias_of_text(tables->aliases, text ? text : ""), *value);
	} else if (tag == DT_RELASZ || tag == DT_PLTRELSZ || tag == DT_RELRSZ) {
		*value = size_by_tag(tables, entries,
				     tag == DT_RELASZ	  ? DT_RELA
				     : tag == DT_PLTRELSZ ? DT_JMPREL
							  : DT_RELR,
				     *value);
	} else if (tag == DT_RELACOUNT) {
		*value = count_relative(tables, entries);
	}
	return tag != DT_HASH && tag != DT_GNU_HASH && tag != DT_VERSYM &&
	       (tag < DT_VERDEF || tag > DT_VERNEEDNUM);
}

/* It keeps its size, which its segment has too. */
static void write_dynamic(const Tables *tables, const ElfSection *section)
{
	Elf_Data *entries = elf_getdata(section->handle, NULL);
	g_autoptr(GArray) kept = g_array_new(FALSE, TRUE, sizeof(Elf64_Dyn));
	GElf_Dyn entry;
	for (int i = 0; entries && gelf_getdyn(entries, i, &entry) && entry.d_tag; i++)
		if (update_entry(tables, entries, &entry))
			g_array_append_val(kept, entry);
	g_array_set_size(kept, (guint)(section->header.sh_size / sizeof entry));
	draft_shrink(tables->draft, section, kept->data, kept->len * sizeof entry);
}

/* .dynstr keeps its size, as room for longer names. */
static bool write_names(const Draft *draft, const SymbolTable *table)
{
	const ElfFile *file = draft->image->file;
	size_t index = table->section ? table->section->header.sh_link : 0;
	if (!index || index >= file->section_count || index == file->header.e_shstrndx)
		return !table->section;
	const ElfSection *section = &file->sections[index];
	if (!is_loaded(section)) {
		elf_edit_set_contents(draft->edit, index,
				      g_bytes_new(table->names->data, table->names->len));
		return true;
	}
	bool fits = draft_shrink(draft, section, table->names->data, table->names->len);
	draft_section(draft, section)->header.sh_size = section->header.sh_size;
	return fits;
}

static void write_section_names(const Draft *draft, Aliases *aliases)
{
	const ElfFile *file = draft->image->file;
	GByteArray *names = g_byte_array_append(g_byte_array_new(), (const uint8_t *)"", 1);
	for (size_t i = 1; i < file->section_count; i++)
		if (!elf_edit_section(draft->edit, i)->is_removed)
			elf_edit_section(draft->edit, i)->header.sh_name = string_table_add(
				names, alias_of_section(aliases, file->sections[i].name));
	elf_edit_set_contents(draft->edit, file->header.e_shstrndx,
			      g_byte_array_free_to_bytes(names));
}

static bool write_loaders_tables(const Tables *tables)
{
	const ElfFile *file = tables->draft->image->file;
	bool fits = true;
	for (const ElfSection *each = file->sections; each < file->sections + file->section_count;
	     each++) {
		uint32_t type = each->header.sh_type;
		if (type == SHT_RELR)
			fits &= write_packed_relocations(tables, each);
		if (type != SHT_HASH && type != SHT_GNU_HASH &&
		    (type < SHT_GNU_verdef || type > SHT_GNU_versym))
			continue;
		draft_shrink(tables->draft, each, NULL, 0);
		GElf_Shdr *header = &draft_section(tables->draft, each)->header;
		header->sh_type = SHT_PROGBITS;
		header->sh_link = header->sh_info = 0;
	}
	if (elf_section_of_type(file, SHT_DYNAMIC))
		write_dynamic(tables, elf_section_of_type(file, SHT_DYNAMIC));
	return fits;
}

bool tables_rewrite(const Draft *draft, const GArray *chunks, Aliases *aliases)
{
	g_auto(SymbolTable) linked = symbol_table_read(draft, SHT_SYMTAB, false);
	g_auto(SymbolTable) loaded = symbol_table_read(draft, SHT_DYNSYM, chunks != NULL);
	g_autoptr(GHashTable) imports =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GHashTable) relocations =
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
	Tables tables = {draft, chunks, aliases, &linked, &loaded, imports, relocations};
	choose_all_relocations(&tables, false);
	choose_all_relocations(&tables, true);
	symbol_table_write(&linked, draft, chunks, aliases);
	symbol_table_write(&loaded, draft, chunks, aliases);
	g_hash_table_foreach(relocations, write_relocations, &tables);
	bool fits = write_loaders_tables(&tables);
	write_section_names(draft, aliases);
	return fits && write_names(draft, &linked) && write_names(draft, &loaded);
}
