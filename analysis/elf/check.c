#include "analysis/elf/check.h"

#include <string.h>

#include "analysis/elf/facts.h"

enum { SMALLEST_PAGE = 4096 };

static bool is_code(const ElfFile *file, uint64_t address)
{
	const GElf_Phdr *segment = elf_segment_at(file, address);
	return segment && (segment->p_flags & PF_X) && elf_bytes_at_address(file, address, 1);
}

static char *check_whole(const ElfFile *file)
{
	for (size_t i = 1; i < file->section_count; i++) {
		const GElf_Shdr *header = &file->sections[i].header;
		if (header->sh_type != SHT_NOBITS && header->sh_size &&
		    !elf_bytes(file, header->sh_offset, header->sh_size))
			return g_strdup_printf("section %s ends past the end of the file",
					       file->sections[i].name);
	}
	return NULL;
}

static char *check_loads(const ElfFile *file)
{
	if (!elf_segment_of_type(file, PT_LOAD))
		return g_strdup("it has no loadable segment");
	if (file->segment_count > ELF_MOST_SEGMENTS)
		return g_strdup("it has more segments than Linux loads");
	for (size_t i = 0; i < file->segment_count; i++) {
		const GElf_Phdr *load = &file->segments[i];
		if (load->p_type != PT_LOAD || !load->p_memsz)
			continue;
		if (load->p_filesz && !elf_bytes(file, load->p_offset, load->p_filesz))
			return g_strdup_printf("segment %zu ends past the end of the file", i);
		if (load->p_filesz > load->p_memsz)
			return g_strdup_printf("segment %zu is larger on disk than in memory", i);
		if ((load->p_vaddr - load->p_offset) % SMALLEST_PAGE)
			return g_strdup_printf("segment %zu is misaligned", i);
		if (elf_segment_at(file, load->p_vaddr) != load ||
		    elf_segment_at(file, load->p_vaddr + load->p_memsz - 1) != load)
			return g_strdup_printf("segment %zu overlaps another", i);
	}
	return NULL;
}

/* The loader finds these through memory, so a PT_LOAD must put the right bytes there. */
static char *check_mapped(const ElfFile *file)
{
	for (size_t i = 0; i < file->segment_count; i++) {
		const GElf_Phdr *part = &file->segments[i];
		if (part->p_type != PT_DYNAMIC && part->p_type != PT_PHDR)
			continue;
		const uint8_t *mapped = elf_bytes_at_address(file, part->p_vaddr, part->p_filesz);
		if (!mapped || mapped != elf_bytes(file, part->p_offset, part->p_filesz))
			return g_strdup_printf("no loadable segment maps %s",
					       part->p_type == PT_PHDR ? "PT_PHDR" : "PT_DYNAMIC");
	}
	return NULL;
}

static char *check_identity(const ElfFile *input, const ElfFile *output)
{
	static const struct {
		uint32_t type;
		const char *name;
	} needed[] = {{PT_INTERP, "PT_INTERP"}, {PT_DYNAMIC, "PT_DYNAMIC"}, {PT_TLS, "PT_TLS"}};

	if (input->header.e_machine != output->header.e_machine ||
	    input->header.e_type != output->header.e_type)
		return g_strdup("its machine or type differs from the input's");
	if (input->header.e_entry && is_code(input, input->header.e_entry) &&
	    !is_code(output, output->header.e_entry))
		return g_strdup("its entry point is not in executable code");
	for (size_t i = 0; i < G_N_ELEMENTS(needed); i++)
		if (elf_segment_of_type(input, needed[i].type) &&
		    !elf_segment_of_type(output, needed[i].type))
			return g_strdup_printf("it lost %s", needed[i].name);
	return NULL;
}

/* One phrase for each thing that the dynamic linker is promised. */
static GPtrArray *dynamic_interface(const ElfFile *file)
{
	GPtrArray *items = g_ptr_array_new_with_free_func(g_free);
	const ElfSection *dynamic = elf_section_of_type(file, SHT_DYNAMIC);
	g_autoptr(GArray) entries = elf_dynamic_entries(file);
	for (guint i = 0; dynamic && i < entries->len; i++) {
		const GElf_Dyn *entry = &g_array_index(entries, GElf_Dyn, i);
		if (entry->d_tag != DT_NEEDED && entry->d_tag != DT_SONAME)
			continue;
		const char *name =
			elf_strptr(file->elf, dynamic->header.sh_link, entry->d_un.d_val);
		const char *kind = entry->d_tag == DT_NEEDED ? "needed library" : "soname";
		g_ptr_array_add(items, g_strdup_printf("%s %s", kind, name ? name : ""));
	}
	g_autoptr(GArray) symbols = elf_symbols(file, SHT_DYNSYM);
	for (guint i = 1; i < symbols->len; i++) {
		const ElfSymbol *entry = &g_array_index(symbols, ElfSymbol, i);
		bool defined = entry->symbol.st_shndx != SHN_UNDEF;
		g_ptr_array_add(items,
				g_strdup_printf("%s dynamic symbol %s",
						defined ? "exported" : "imported", entry->name));
		if (defined && GELF_ST_TYPE(entry->symbol.st_info) == STT_FUNC &&
		    is_code(file, entry->symbol.st_value))
			g_ptr_array_add(items,
					g_strdup_printf("code of dynamic symbol %s", entry->name));
	}
	return items;
}

/* Otherwise its sections promise what no loader would ever read, so nothing can be lost. */
static bool loader_finds_interface(const ElfFile *file)
{
	const GElf_Phdr *dynamic = elf_segment_of_type(file, PT_DYNAMIC);
	if (dynamic && !elf_segment_at(file, dynamic->p_vaddr))
		return false;

	g_autoptr(GArray) entries = elf_dynamic_entries(file);
	for (guint i = 0; i < entries->len; i++) {
		const GElf_Dyn *entry = &g_array_index(entries, GElf_Dyn, i);
		if (entry->d_tag == DT_STRTAB && !elf_segment_at(file, entry->d_un.d_ptr))
			return false;
	}
	return true;
}

static char *check_interface(const ElfFile *input, const ElfFile *output)
{
	g_autoptr(GPtrArray) before = dynamic_interface(input);
	g_autoptr(GPtrArray) after = dynamic_interface(output);
	g_autoptr(GHashTable) kept = g_hash_table_new(g_str_hash, g_str_equal);
	for (guint i = 0; i < after->len; i++)
		g_hash_table_add(kept, after->pdata[i]);
	for (guint i = 0; i < before->len; i++)
		if (!g_hash_table_contains(kept, before->pdata[i]))
			return g_strdup_printf("it lost the %s", (const char *)before->pdata[i]);
	return NULL;
}

char *elf_check_rewrite(const ElfFile *input, const ElfFile *output)
{
	char *(*const checks[])(const ElfFile *) = {check_whole, check_loads, check_mapped};
	for (size_t i = 0; i < G_N_ELEMENTS(checks); i++) {
		g_autofree char *defect = checks[i](output);
		g_autofree char *inherited = defect && input ? checks[i](input) : NULL;
		if (defect && !inherited)
			return g_steal_pointer(&defect);
	}
	if (!input)
		return NULL;
	char *defect = check_identity(input, output);
	return defect || !loader_finds_interface(input) ? defect : check_interface(input, output);
}

char *elf_check_same_image(const ElfFile *before, const ElfFile *after)
{
	for (size_t i = 1; i < before->section_count; i++) {
		const GElf_Shdr *header = &before->sections[i].header;
		/* Only contents: symbol tables hold section numbers, which may change. */
		if (header->sh_type != SHT_PROGBITS || !(header->sh_flags & SHF_ALLOC) ||
		    !header->sh_size)
			continue;
		const uint8_t *old = elf_bytes_at_address(before, header->sh_addr, header->sh_size);
		const uint8_t *new = elf_bytes_at_address(after, header->sh_addr, header->sh_size);
		if (old && (!new || memcmp(old, new, header->sh_size) != 0))
			return g_strdup_printf("%s is no longer loaded at its address",
					       before->sections[i].name);
	}
	return elf_check_rewrite(before, after);
}
