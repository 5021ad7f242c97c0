#include "analysis/unwind/registry.h"

#include <string.h>

/* 0 when it is not defined. */
static uint64_t address_of(const Image *image, const char *name)
{
	for (guint i = 1; i < image->symbols->len; i++) {
		const ElfSymbol *entry = image_symbol(image, i);
		if (entry->symbol.st_shndx != SHN_UNDEF && g_str_equal(entry->name, name))
			return entry->symbol.st_value;
	}
	return 0;
}

static bool is_empty(const Image *image, uint64_t table)
{
	static const uint32_t end_mark;
	const uint8_t *first = image_bytes(image, table, sizeof end_mark);
	return first && !memcmp(first, &end_mark, sizeof end_mark);
}

Registration frame_registration(const Pairing *pairing)
{
	const Image *input = pairing->images[SIDE_INPUT], *output = pairing->images[SIDE_OUTPUT];
	if (!address_of(input, "__register_frame_info"))
		return (Registration){0};
	uint64_t table = address_of(input, "__EH_FRAME_BEGIN__");
	const Region *holder = image_region_at(output, table);
	if (table ? holder && g_str_equal(holder->section->name, ".eh_frame")
		  : elf_segment_of_type(input->file, PT_GNU_EH_FRAME) != NULL)
		return (Registration){0};

	bool has_rewritten = false, is_overwritten = false;
	for (guint i = 0; i < pairing->functions->len; i++) {
		const FunctionPair *function = pairing_function(pairing, i);
		has_rewritten |= function->is_rewritten;
		is_overwritten |= function->is_rewritten &&
				  image_is_code(input, function->routines[SIDE_OUTPUT]->address);
	}
	bool has_index = elf_segment_of_type(output->file, PT_GNU_EH_FRAME);
	return (Registration){has_rewritten &&
				      (!has_index || (is_overwritten && !is_empty(output, table))),
			      is_overwritten, table};
}
