#include "analysis/elf/pointers.h"
#include "analysis/elf/image.h"

#include <string.h>
#include <xxhash.h>

enum { FIELD_SIZE = 4 }; /* What a relocation patches in an instruction. */

typedef struct {
	const ElfFile *file;
	const GArray *symbols;
	ElfFunctions *functions;
	GArray *patched; /* The addresses in code that a relocation patches. */
} Scan;

static void note_dynamic_pointer(Scan *scan, uint64_t target)
{
	ElfFunction *function = elf_function_at(scan->functions, target);
	if (function && function->address == target)
		function->address_taken = true;
	else if (function)
		function->pointed_inside = true;
}

static bool is_call(const Scan *scan, const GElf_Rela *relocation)
{
	RelocationRole role = elf_relocation_kind(scan->file, GELF_R_TYPE(relocation->r_info)).role;
	if (role != RELOCATION_DISTANCE)
		return role == RELOCATION_TRANSFER;
	/* Only the byte before the field tells a branch from `lea f(%rip)`. */
	const uint8_t *before = elf_bytes_at_address(scan->file, relocation->r_offset - 1, 1);
	return !before || (*before & 0xc7) != 0x05;
}

static void note_static_relocation(Scan *scan, const GElf_Rela *relocation, bool in_code)
{
	uint64_t index = GELF_R_SYM(relocation->r_info);
	if (in_code)
		g_array_append_val(scan->patched, relocation->r_offset);
	if (index >= scan->symbols->len || (in_code && is_call(scan, relocation)))
		return;
	uint64_t target = g_array_index(scan->symbols, ElfSymbol, index).symbol.st_value +
			  (uint64_t)relocation->r_addend;
	/* An x86 field that is relative to the next instruction has its own size in the addend. */
	for (uint64_t bias = 0; bias <= (in_code ? FIELD_SIZE : 0); bias += FIELD_SIZE) {
		ElfFunction *function = elf_function_at(scan->functions, target + bias);
		if (function && function->address == target + bias)
			function->address_taken = true;
	}
}

/* Hashes the code around its relocated fields. `next` walks `patched` along with the callers. */
static uint64_t hash_code(const Scan *scan, const ElfFunction *function, const uint8_t *code,
			  guint *next)
{
	uint64_t hash = function->size, done = 0;
	for (; *next < scan->patched->len; (*next)++) {
		uint64_t field = g_array_index(scan->patched, uint64_t, *next);
		if (field >= function->address + function->size)
			break;
		if (field < function->address + done)
			continue;
		hash = XXH64(code + done, field - function->address - done, hash);
		done = MIN(field - function->address + FIELD_SIZE, function->size);
	}
	return XXH64(code + done, function->size - done, hash);
}

static void mark_twins(Scan *scan)
{
	g_autoptr(GHashTable) seen =
		g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
	guint next = 0;
	g_array_sort(scan->patched, compare_leading_addresses);
	for (guint i = 0; i < scan->functions->all->len; i++) {
		ElfFunction *function = scan->functions->all->pdata[i];
		const uint8_t *code =
			elf_bytes_at_address(scan->file, function->address, function->size);
		if (!function->address_taken || !function->size || !code)
			continue;
		uint64_t hash = hash_code(scan, function, code, &next);
		ElfFunction *twin = g_hash_table_lookup(seen, &hash);
		if (twin)
			twin->has_twin = function->has_twin = true;
		else
			g_hash_table_insert(seen, g_memdup2(&hash, sizeof hash), function);
	}
}

void elf_pointers_mark(const Image *image, ElfFunctions *functions)
{
	g_autoptr(GArray) patched = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	Scan scan = {image->file, image->symbols, functions, patched};
	if (!image->machine)
		return;
	for (guint i = 0; i < image->dynamic_relocations->len; i++) {
		const DynamicRelocation *each =
			&g_array_index(image->dynamic_relocations, DynamicRelocation, i);
		if (each->is_relative)
			note_dynamic_pointer(&scan, (uint64_t)each->addend);
	}
	for (guint i = 0; i < image->regions->len; i++) {
		const Region *region = &g_array_index(image->regions, Region, i);
		const GArray *kept = g_str_has_prefix(region->section->name, ".eh_frame")
					     ? NULL
					     : region->relocations;
		for (guint r = 0; kept && r < kept->len; r++)
			note_static_relocation(&scan, &g_array_index(kept, Elf64_Rela, r),
					       region->is_code);
	}
	mark_twins(&scan);
}
