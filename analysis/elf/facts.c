#include "analysis/elf/facts.h"

#include <string.h>

#include "analysis/elf/decompress.h"
#include "analysis/elf/loaded.h"
#include "analysis/elf/relaxed.h"

GArray *elf_dynamic_entries(const ElfFile *file)
{
	GArray *entries = g_array_new(FALSE, FALSE, sizeof(GElf_Dyn));
	const ElfSection *section = elf_section_of_type(file, SHT_DYNAMIC);
	Elf_Data *data = section ? elf_getdata(section->handle, NULL) : NULL;
	GElf_Dyn entry;
	for (int i = 0; data && gelf_getdyn(data, i, &entry) && entry.d_tag != DT_NULL; i++)
		g_array_append_val(entries, entry);
	return entries;
}

static const char *machine_name(unsigned machine)
{
	switch (machine) {
	case EM_X86_64:
		return "x86-64";
	case EM_AARCH64:
		return "aarch64";
	case EM_RISCV:
		return "riscv";
	default:
		return "other";
	}
}

static void read_type_and_dynamic(const ElfFile *file, ElfFacts *facts)
{
	g_autoptr(GArray) entries = elf_dynamic_entries(file);
	bool pie = false;
	for (guint i = 0; i < entries->len; i++) {
		const GElf_Dyn *entry = &g_array_index(entries, GElf_Dyn, i);
		pie |= entry->d_tag == DT_DEBUG ||
		       (entry->d_tag == DT_FLAGS_1 && (entry->d_un.d_val & DF_1_PIE));
		facts->flag_word |= entry->d_tag == DT_FLAGS || entry->d_tag == DT_FLAGS_1;
		facts->finalizer |= entry->d_tag == DT_FINI || entry->d_tag == DT_FINI_ARRAY;
	}
	facts->dynamic = entries->len > 0;
	if (file->header.e_type == ET_DYN)
		facts->type = pie ? "pie" : "shared-library";
	else if (file->header.e_type == ET_EXEC)
		facts->type = "executable";
	else
		facts->type = file->header.e_type == ET_REL ? "relocatable" : "other";
}

static void read_compilers(const ElfFile *file, GPtrArray *compilers)
{
	enum { MOST_COMPILERS = 64 };
	const ElfSection *comment = elf_section_named(file, ".comment");
	size_t size = comment ? comment->header.sh_size : 0;
	const char *text =
		size ? (const char *)elf_bytes(file, comment->header.sh_offset, size) : NULL;
	for (size_t at = 0; text && at < size && compilers->len < MOST_COMPILERS;) {
		size_t length = strnlen(text + at, size - at);
		g_autofree char *name = g_strndup(text + at, length);
		if (length && !g_ptr_array_find_with_equal_func(compilers, name, g_str_equal, NULL))
			g_ptr_array_add(compilers, g_steal_pointer(&name));
		at += length + 1;
	}
}

static void read_section(const ElfFile *file, const ElfSection *section, ElfFacts *facts)
{
	static const char *const dwarf5[] = {".debug_addr",
					     ".debug_line_str",
					     ".debug_loclists",
					     ".debug_names",
					     ".debug_rnglists",
					     ".debug_str_offsets",
					     NULL};
	const char *compression = elf_debug_compression(file, section);
	const GElf_Shdr *header = &section->header;

	if (compression) {
		facts->compression = compression;
		g_ptr_array_add(facts->compressed_sections, g_strdup(section->name));
	}
	if (g_strv_contains(dwarf5, section->name))
		g_ptr_array_add(facts->dwarf5_sections, g_strdup(section->name));
	facts->crel |= g_str_equal(section->name, ".crel.text");
	facts->relocations |= facts->crel || g_str_equal(section->name, ".rela.text");
	facts->relr |= header->sh_type == SHT_RELR && header->sh_size > 0;
	facts->symbols |= header->sh_type == SHT_SYMTAB;
	facts->processed_by_bolt |= g_str_has_prefix(section->name, ".bolt.org");
	facts->debug_info |= g_str_equal(section->name, ".debug_info") ||
			     g_str_equal(section->name, ".zdebug_info");
}

bool elf_has_go_runtime(const ElfFile *file)
{
	for (size_t i = 0; i < file->section_count; i++)
		if (g_str_has_suffix(file->sections[i].name, ".gopclntab") ||
		    g_str_equal(file->sections[i].name, ".go.buildinfo"))
			return true;
	return false;
}

/* The relocation of the load names a label at its AUIPC. */
static void read_parted_got_loads(const ElfFile *file, GArray *places)
{
	enum { AUIPC_SIZE = 4 };
	const ElfSection *section = elf_section_named(file, ".rela.text");
	Elf_Data *data = section ? elf_getdata(section->handle, NULL) : NULL;
	g_autoptr(GArray) symbols = elf_symbols(file, SHT_SYMTAB);
	g_autoptr(GHashTable) for_got = g_hash_table_new(NULL, NULL);
	GElf_Rela entry;
	for (int i = 0; data && gelf_getrela(data, i, &entry); i++)
		if (GELF_R_TYPE(entry.r_info) == R_RISCV_GOT_HI20)
			g_hash_table_add(for_got, (gpointer)(uintptr_t)entry.r_offset);

	for (int i = 0; data && gelf_getrela(data, i, &entry); i++) {
		uint64_t index = GELF_R_SYM(entry.r_info);
		if (GELF_R_TYPE(entry.r_info) != R_RISCV_PCREL_LO12_I || index >= symbols->len)
			continue;
		uint64_t high = g_array_index(symbols, ElfSymbol, index).symbol.st_value +
				(uint64_t)entry.r_addend;
		if (entry.r_offset != high + AUIPC_SIZE &&
		    g_hash_table_contains(for_got, (gpointer)(uintptr_t)high))
			g_array_append_val(places, high);
	}
}

static bool signs_returns(const ElfFile *file)
{
	static const uint8_t paciasp[] = {0x3f, 0x23, 0x03, 0xd5},
			     pacibsp[] = {0x7f, 0x23, 0x03, 0xd5};
	const ElfSection *text = elf_section_named(file, ".text");
	size_t size = text ? text->header.sh_size : 0;
	const uint8_t *code = size ? elf_bytes(file, text->header.sh_offset, size) : NULL;
	return code && (memmem(code, size, paciasp, sizeof paciasp) ||
			memmem(code, size, pacibsp, sizeof pacibsp));
}

static bool has_unsorted_plt(const ElfFile *file)
{
	g_autoptr(GArray) all = elf_loaded_plt_relocations(file, NULL);
	const Elf64_Rela *entries = (const Elf64_Rela *)all->data;
	uint64_t last_call = 0;
	for (guint i = 0; i < all->len; i++) {
		if (entries[i].r_offset < last_call)
			return elf_binds_lazily(file);
		if (ELF64_R_SYM(entries[i].r_info))
			last_call = entries[i].r_offset;
	}
	return false;
}

ElfFacts *elf_facts_read(const ElfFile *file)
{
	ElfFacts *facts = g_new0(ElfFacts, 1);
	facts->machine = file->header.e_machine;
	facts->machine_name = machine_name(facts->machine);
	for (size_t i = 0; i < file->segment_count; i++)
		facts->loaded_size +=
			file->segments[i].p_type == PT_LOAD ? file->segments[i].p_filesz : 0;
	facts->gnu_stack = elf_segment_of_type(file, PT_GNU_STACK) != NULL;
	facts->compressed_sections = g_ptr_array_new_with_free_func(g_free);
	facts->dwarf5_sections = g_ptr_array_new_with_free_func(g_free);
	facts->compilers = g_ptr_array_new_with_free_func(g_free);
	facts->go_runtime = elf_has_go_runtime(file);
	facts->signs_returns = facts->machine == EM_AARCH64 && signs_returns(file);
	facts->unsorted_plt = elf_is_native64(file) && has_unsorted_plt(file);
	facts->parted_got_loads = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	if (facts->machine == EM_RISCV)
		read_parted_got_loads(file, facts->parted_got_loads);
	facts->relaxed_loads = elf_relaxed_loads(file);
	read_type_and_dynamic(file, facts);
	read_compilers(file, facts->compilers);
	for (size_t i = 0; i < file->section_count; i++)
		read_section(file, &file->sections[i], facts);
	return facts;
}

void elf_facts_free(ElfFacts *facts)
{
	g_ptr_array_unref(facts->compressed_sections);
	g_ptr_array_unref(facts->dwarf5_sections);
	g_ptr_array_unref(facts->compilers);
	g_array_unref(facts->parted_got_loads);
	g_array_unref(facts->relaxed_loads);
	g_free(facts);
}
