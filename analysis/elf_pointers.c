#include "analysis/elf_pointers.h"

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
	uint64_t type = GELF_R_TYPE(relocation->r_info);
	if (scan->file->header.e_machine == EM_AARCH64)
		return type == R_AARCH64_CALL26 || type == R_AARCH64_JUMP26 ||
		       type == R_AARCH64_CONDBR19;
	if (type != R_X86_64_PC32 && type != R_X86_64_PLT32)
		return false;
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

static void scan_rela(Scan *scan, const ElfSection *section)
{
	const ElfFile *file = scan->file;
	bool dynamic = section->header.sh_flags & SHF_ALLOC;
	if (section->header.sh_info >= file->section_count)
		return;
	const ElfSection *target = &file->sections[section->header.sh_info];
	if (!dynamic &&
	    (!(target->header.sh_flags & SHF_ALLOC) || g_str_has_prefix(target->name, ".eh_frame")))
		return;

	uint64_t relative =
		file->header.e_machine == EM_AARCH64 ? R_AARCH64_RELATIVE : R_X86_64_RELATIVE;
	Elf_Data *data = elf_getdata(section->handle, NULL);
	GElf_Rela relocation;
	for (int i = 0; data && gelf_getrela(data, i, &relocation); i++) {
		if (!dynamic)
			note_static_relocation(scan, &relocation,
					       target->header.sh_flags & SHF_EXECINSTR);
		else if (GELF_R_TYPE(relocation.r_info) == relative)
			note_dynamic_pointer(scan, (uint64_t)relocation.r_addend);
	}
}

static void note_pointer_stored_at(Scan *scan, uint64_t address)
{
	uint64_t target = 0;
	const uint8_t *stored = elf_bytes_at_address(scan->file, address, sizeof target);
	if (!stored)
		return;
	memcpy(&target, stored, sizeof target);
	note_dynamic_pointer(scan, target);
}

/* An even RELR word is an address; an odd one is a bitmap of the 63 words that follow. */
static void scan_relr(Scan *scan, const ElfSection *section)
{
	const GElf_Shdr *header = &section->header;
	const uint8_t *words = elf_bytes(scan->file, header->sh_offset, header->sh_size);
	uint64_t next = 0, word = 0;
	for (size_t at = 0; words && at + sizeof word <= header->sh_size; at += sizeof word) {
		memcpy(&word, words + at, sizeof word);
		if (!(word & 1)) {
			note_pointer_stored_at(scan, word);
			next = word + sizeof word;
			continue;
		}
		for (int bit = 1; bit < 64; bit++, next += sizeof word)
			if (word >> bit & 1)
				note_pointer_stored_at(scan, next);
	}
}

static int compare_addresses(gconstpointer left, gconstpointer right)
{
	uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
	return (a > b) - (a < b);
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
	g_array_sort(scan->patched, compare_addresses);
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

void elf_pointers_mark(const ElfFile *file, const GArray *symbols, ElfFunctions *functions)
{
	g_autoptr(GArray) patched = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	Scan scan = {file, symbols, functions, patched};
	if (file->header.e_machine != EM_X86_64 && file->header.e_machine != EM_AARCH64)
		return;
	for (size_t i = 0; i < file->section_count; i++) {
		if (file->sections[i].header.sh_type == SHT_RELA)
			scan_rela(&scan, &file->sections[i]);
		else if (file->sections[i].header.sh_type == SHT_RELR)
			scan_relr(&scan, &file->sections[i]);
	}
	mark_twins(&scan);
}
