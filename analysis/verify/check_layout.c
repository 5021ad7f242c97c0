/* The loader makes of the output what its sections say, and is asked for what the input asked. */
#include <string.h>

#include "analysis/elf/check.h"
#include "analysis/elf/headers.h"
#include "analysis/elf/loaded.h"
#include "analysis/verify/check.h"

#define OLD_PREFIX ".bolt.org"

enum { MOST_REPORTED = 20 };

/* The loaders size a mapping by the first and the last, and find its base by PT_PHDR. */
static const char *disorder_of(const ElfFile *file)
{
	const GElf_Phdr *last_load = NULL;
	for (size_t i = 0; i < file->segment_count; i++) {
		const GElf_Phdr *segment = &file->segments[i];
		if (segment->p_type == PT_PHDR && last_load)
			return "PT_PHDR comes after a loadable segment";
		if (segment->p_type != PT_LOAD)
			continue;
		if (last_load && segment->p_vaddr < last_load->p_vaddr)
			return "the loadable segments are not in the order of their addresses";
		last_load = segment;
	}
	return NULL;
}

/* What is wrong with the place of a section, or NULL. */
static const char *misplacement_of(const ElfFile *file, const GElf_Shdr *header)
{
	bool has_bytes = header->sh_type != SHT_NOBITS;
	if (!(header->sh_flags & SHF_ALLOC) || !header->sh_size ||
	    (!has_bytes && (header->sh_flags & SHF_TLS)))
		return NULL;

	const GElf_Phdr *load = elf_segment_at(file, header->sh_addr);
	uint64_t offset = load ? header->sh_addr - load->p_vaddr : 0;
	if (!load || header->sh_size > load->p_memsz - offset)
		return "does not lie in a loadable segment";
	if (has_bytes && (header->sh_offset != load->p_offset + offset ||
			  offset + header->sh_size > load->p_filesz))
		return "is not what its segment loads at its address";
	if ((header->sh_flags & SHF_WRITE) && !(load->p_flags & PF_W))
		return "is writable, and its segment is not";
	if ((header->sh_flags & SHF_EXECINSTR) && !(load->p_flags & PF_X))
		return "is code, and its segment is not executable";
	if (!(header->sh_flags & SHF_EXECINSTR) && !(load->p_flags & PF_R))
		return "is data, and its segment is not readable";
	return NULL;
}

static const char *original_name(const char *name)
{
	return g_str_has_prefix(name, OLD_PREFIX) ? name + strlen(OLD_PREFIX) : name;
}

static void compare_sections(Comparison *comparison)
{
	const ElfFile *input = comparison->input, *output = comparison->output;
	g_autoptr(GHashTable) inherited = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GHashTable) written = g_hash_table_new(g_str_hash, g_str_equal);
	for (size_t i = 1; i < input->section_count; i++) {
		const ElfSection *section = &input->sections[i];
		if (misplacement_of(input, &section->header))
			g_hash_table_add(inherited, (char *)section->name);
		if ((section->header.sh_flags & SHF_WRITE) &&
		    (g_str_has_prefix(section->name, ".data") ||
		     g_str_has_prefix(section->name, ".bss")) &&
		    !g_str_has_prefix(section->name, ".data.rel.ro"))
			g_hash_table_add(written, (char *)section->name);
	}

	unsigned reported = 0;
	for (size_t i = 1; i < output->section_count && reported < MOST_REPORTED; i++) {
		const ElfSection *section = &output->sections[i];
		GElf_Shdr header = section->header;
		if (g_hash_table_contains(written, original_name(section->name)))
			header.sh_flags |= SHF_WRITE; /* Whatever the new header says. */
		const char *what = misplacement_of(output, &header);
		if (!what || g_hash_table_contains(inherited, original_name(section->name)))
			continue;
		comparison_report(comparison, DEFECT_SECTION_PLACEMENT, LEVEL_ERROR,
				  "section %s %s", section->name, what);
		reported++;
	}
}

static void compare_thread_storage(Comparison *comparison)
{
	const GElf_Phdr *before = elf_segment_of_type(comparison->input, PT_TLS);
	const GElf_Phdr *after = elf_segment_of_type(comparison->output, PT_TLS);
	if (before && after &&
	    (before->p_vaddr != after->p_vaddr || before->p_filesz != after->p_filesz ||
	     before->p_memsz != after->p_memsz || before->p_align != after->p_align))
		comparison_report(comparison, DEFECT_THREAD_STORAGE, LEVEL_ERROR,
				  "PT_TLS has another address, size or alignment");
}

static void compare_interpreters(Comparison *comparison)
{
	const GElf_Phdr *before = elf_segment_of_type(comparison->input, PT_INTERP);
	const GElf_Phdr *after = elf_segment_of_type(comparison->output, PT_INTERP);
	const uint8_t *old_path =
		before ? elf_bytes(comparison->input, before->p_offset, before->p_filesz) : NULL;
	const uint8_t *new_path =
		after ? elf_bytes(comparison->output, after->p_offset, after->p_filesz) : NULL;
	bool is_same = old_path ? new_path && before->p_filesz == after->p_filesz &&
					  memcmp(old_path, new_path, before->p_filesz) == 0
				: before || !after;
	if (!is_same)
		comparison_report(comparison, DEFECT_INTERPRETER, LEVEL_ERROR,
				  "PT_INTERP names another interpreter");
}

/* Addresses of code are the pointer check's matter, and BIND_NOW is one of hardening. */
static bool keeps_meaning(const Elf64_Dyn *before, const Elf64_Dyn *after)
{
	uint64_t changed = before->d_un.d_val ^ after->d_un.d_val;
	if (before->d_tag != after->d_tag)
		return false;
	switch (before->d_tag) {
	case DT_INIT:
	case DT_FINI:
	case DT_RELACOUNT:
		return true;
	case DT_FLAGS:
		return !(changed & ~(uint64_t)DF_BIND_NOW);
	case DT_FLAGS_1:
		return !(changed & ~(uint64_t)DF_1_NOW);
	default:
		return !changed;
	}
}

static void compare_dynamic_entries(Comparison *comparison)
{
	g_autoptr(GArray) inputs = elf_loaded_dynamic(comparison->input);
	g_autoptr(GArray) outputs = elf_loaded_dynamic(comparison->output);
	for (guint i = 0; i < inputs->len; i++) {
		Elf64_Dyn before = elf_entry_following_table(comparison->input, comparison->output,
							     g_array_index(inputs, Elf64_Dyn, i));
		bool is_kept = before.d_tag == DT_BIND_NOW;
		for (guint j = 0; j < outputs->len && !is_kept; j++)
			is_kept = keeps_meaning(&before, &g_array_index(outputs, Elf64_Dyn, j));
		if (is_kept)
			continue;
		comparison_report(comparison, DEFECT_DYNAMIC_SECTION, LEVEL_ERROR,
				  "entry %u of the dynamic section (tag 0x%" G_GINT64_MODIFIER
				  "x) is gone or has another value",
				  i, (uint64_t)before.d_tag);
		return;
	}
}

bool check_layout(Comparison *comparison, GError **error G_GNUC_UNUSED)
{
	const ElfFile *input = comparison->input, *output = comparison->output;
	if (MAX(input->segment_count, output->segment_count) > ELF_MOST_SEGMENTS)
		return true; /* Nothing loads such an input, and such an output is reported. */

	const char *disorder = disorder_of(output);
	if (disorder && !disorder_of(input))
		comparison_report(comparison, DEFECT_SEGMENT_ORDER, LEVEL_ERROR, "%s", disorder);
	compare_sections(comparison);
	compare_thread_storage(comparison);
	compare_interpreters(comparison);
	compare_dynamic_entries(comparison);
	return true;
}
