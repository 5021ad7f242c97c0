#include "analysis/code/relocation_tables.h"

#include <string.h>

#include "analysis/elf/loaded.h"

static bool is_in_rewritten_code(const Pairing *pairing, uint64_t address)
{
	const FunctionPair *function = pairing_function_at(pairing, SIDE_INPUT, address);
	return function && function->is_rewritten;
}

/* Only BOLT knows where a label has gone, so its address stands wherever it can be right. */
static bool translate(const Moves *moves, Elf64_Rela *entry)
{
	const Pairing *pairing = moves->pairing;
	if (image_is_code(pairing->images[SIDE_INPUT], entry->r_offset))
		return false;
	const DynamicRelocation *before =
		image_dynamic_relocation(pairing->images[SIDE_INPUT], entry->r_offset);
	entry->r_offset = moves_forward(moves, entry->r_offset);
	if (!before || !before->is_relative || !entry->r_info)
		return true;

	const DynamicRelocation *after =
		image_dynamic_relocation(pairing->images[SIDE_OUTPUT], entry->r_offset);
	uint64_t old = (uint64_t)entry->r_addend, new = after ? (uint64_t)after->addend : 0;
	bool is_right =
		after && after->is_relative &&
		(moves_judge(moves, old, new) == FATE_RIGHT || moves_is_in_runtime(moves, new));
	entry->r_addend = (int64_t)(is_right ? new : moves_forward(moves, old));
	return is_right || pairing_entry(pairing, SIDE_INPUT, old) ||
	       !is_in_rewritten_code(pairing, old);
}

static void correct_word(const Image *output, uint64_t address, uint64_t value, GArray *corrections)
{
	const uint8_t *stored = elf_bytes_at_address(output->file, address, sizeof value);
	if (stored && memcmp(stored, &value, sizeof value) != 0)
		g_array_append_vals(
			corrections,
			&(Correction){address, sizeof value, value, .kind = CORRECTION_BYTES}, 1);
}

static bool restore_table(const Moves *moves, const Region *table, GArray *corrections)
{
	const Image *output = moves->pairing->images[SIDE_OUTPUT];
	const ElfSection *twin = elf_section_named(output->file, table->section->name);
	if (!twin || twin->header.sh_size != table->size)
		return false;
	for (uint64_t at = 0; at + sizeof(Elf64_Rela) <= table->size; at += sizeof(Elf64_Rela)) {
		Elf64_Rela entry;
		memcpy(&entry, table->bytes + at, sizeof entry);
		if (!translate(moves, &entry))
			return false;
		const uint64_t words[] = {entry.r_offset, entry.r_info, (uint64_t)entry.r_addend};
		for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
			correct_word(output, twin->header.sh_addr + at + i * WHOLE, words[i],
				     corrections);
	}
	return true;
}

static void restore_count(const Pairing *pairing, GArray *corrections)
{
	const Image *output = pairing->images[SIDE_OUTPUT];
	g_autoptr(GArray) before = elf_loaded_dynamic(pairing->images[SIDE_INPUT]->file);
	g_autoptr(GArray) after = elf_loaded_dynamic(output->file);
	const Elf64_Dyn *count = elf_dynamic_entry(after, DT_RELACOUNT);
	if (count)
		correct_word(output,
			     elf_segment_of_type(output->file, PT_DYNAMIC)->p_vaddr +
				     (uint64_t)((const char *)&count->d_un - after->data),
			     elf_dynamic_value(before, DT_RELACOUNT), corrections);
}

GArray *relocation_tables_restore(const Moves *moves)
{
	const GArray *regions = moves->pairing->images[SIDE_INPUT]->regions;
	g_autoptr(GArray) corrections = corrections_new();
	for (guint i = 0; i < regions->len; i++) {
		const Region *region = &g_array_index(regions, Region, i);
		if (region->section->header.sh_type == SHT_RELA && region->bytes &&
		    !restore_table(moves, region, corrections))
			return NULL;
	}
	restore_count(moves->pairing, corrections);
	return g_steal_pointer(&corrections);
}
