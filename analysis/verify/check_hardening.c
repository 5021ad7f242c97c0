/* The output is no easier to attack than the input. */
#include "analysis/elf/check.h"
#include "analysis/elf/loaded.h"
#include "analysis/verify/check.h"

static void compare_stacks(Comparison *comparison)
{
	const GElf_Phdr *before = elf_segment_of_type(comparison->input, PT_GNU_STACK);
	const GElf_Phdr *after = elf_segment_of_type(comparison->output, PT_GNU_STACK);
	if (before && !after && ((before->p_flags & PF_X) || before->p_memsz))
		comparison_report(
			comparison, DEFECT_GNU_STACK_CONSUMED, LEVEL_ERROR,
			"PT_GNU_STACK is gone, and with it the %s that the program asks for",
			before->p_memsz ? "size of stack" : "executable stack");
	else if (before && !after)
		comparison_report(comparison, DEFECT_GNU_STACK_CONSUMED, LEVEL_WARNING,
				  "PT_GNU_STACK is gone, so the stack counts as executable");
	else if (comparison->pairing && before && (after->p_flags & ~before->p_flags & PF_X))
		comparison_report(comparison, DEFECT_EXECUTABLE_STACK, LEVEL_ERROR,
				  "PT_GNU_STACK now makes the stack executable");
}

static bool covers(const GElf_Phdr *segment, uint64_t address, uint64_t size)
{
	return segment && size <= segment->p_memsz &&
	       address - segment->p_vaddr <= segment->p_memsz - size;
}

/* The first section that was read-only after relocation, and that BOLT has moved out of there. */
static const char *section_out_of_relro(const Comparison *comparison, const GElf_Phdr *before,
					const GElf_Phdr *after)
{
	g_autoptr(GHashTable) protected = g_hash_table_new(g_str_hash, g_str_equal);
	for (size_t i = 1; i < comparison->input->section_count; i++) {
		const ElfSection *section = &comparison->input->sections[i];
		const GElf_Shdr *header = &section->header;
		if ((header->sh_flags & SHF_WRITE) && header->sh_size &&
		    covers(before, header->sh_addr, header->sh_size))
			g_hash_table_add(protected, (char *)section->name);
	}

	for (size_t i = 1; i < comparison->output->section_count; i++) {
		const ElfSection *section = &comparison->output->sections[i];
		const GElf_Shdr *header = &section->header;
		if (!g_hash_table_contains(protected, section->name) ||
		    covers(after, header->sh_addr, header->sh_size))
			continue;
		const GElf_Phdr *load = elf_segment_at(comparison->output, header->sh_addr);
		if (load && (load->p_flags & PF_W))
			return section->name;
	}
	return NULL;
}

static void compare_relro(Comparison *comparison)
{
	const GElf_Phdr *before = elf_segment_of_type(comparison->input, PT_GNU_RELRO);
	const GElf_Phdr *after = elf_segment_of_type(comparison->output, PT_GNU_RELRO);
	if (!before)
		return;
	if (!covers(after, before->p_vaddr, before->p_memsz)) {
		comparison_report(comparison, DEFECT_RELRO_LOST, LEVEL_ERROR,
				  "PT_GNU_RELRO %s, so relocated data stays writable",
				  after ? "covers less than it did" : "is gone");
		return;
	}
	const char *section = section_out_of_relro(comparison, before, after);
	if (section)
		comparison_report(comparison, DEFECT_RELRO_LOST, LEVEL_ERROR,
				  "%s has left PT_GNU_RELRO, so it stays writable", section);
}

static unsigned count_writable_code(const ElfFile *file)
{
	unsigned count = 0;
	for (size_t i = 0; i < file->segment_count; i++)
		count += file->segments[i].p_type == PT_LOAD &&
			 (file->segments[i].p_flags & (PF_W | PF_X)) == (PF_W | PF_X);
	return count;
}

static void compare_features(Comparison *comparison)
{
	static const char *const names[][2] = {{"IBT", "SHSTK"}, {"BTI", "PAC"}};
	uint32_t lost = elf_protection_features(comparison->input) &
			~elf_protection_features(comparison->output);
	bool is_arm = comparison->input->header.e_machine == EM_AARCH64;
	for (unsigned bit = 0; bit < 32; bit++)
		if (lost >> bit & 1)
			comparison_report(comparison, DEFECT_PROTECTION_NOTE_LOST, LEVEL_ERROR,
					  "the property note no longer asks for %s",
					  bit < 2 ? names[is_arm][bit] : "one of its protections");
}

bool check_hardening(Comparison *comparison, GError **error G_GNUC_UNUSED)
{
	const ElfFile *input = comparison->input, *output = comparison->output;
	if (input)
		compare_stacks(comparison);
	if (!input || !comparison->pairing ||
	    MAX(input->segment_count, output->segment_count) > ELF_MOST_SEGMENTS)
		return true;

	compare_relro(comparison);
	if (!elf_binds_lazily(input) && elf_binds_lazily(output))
		comparison_report(comparison, DEFECT_BIND_NOW_LOST, LEVEL_ERROR,
				  "BIND_NOW is gone, so symbols are bound lazily");
	/* BOLT puts the counters of instrumentation beside its code. */
	if (!comparison->pairing->is_instrumented &&
	    count_writable_code(output) > count_writable_code(input))
		comparison_report(comparison, DEFECT_WRITABLE_CODE, LEVEL_ERROR,
				  "a new segment is both writable and executable");
	compare_features(comparison);
	return true;
}
