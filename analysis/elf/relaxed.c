#include "analysis/elf/relaxed.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static bool has_opcode(const ElfFile *file, uint64_t address, uint32_t mask, uint32_t opcode)
{
	uint32_t word = 0;
	const uint8_t *bytes = elf_bytes_at_address(file, address, sizeof word);
	if (bytes)
		memcpy(&word, bytes, sizeof word);
	return (word & mask) == opcode;
}

static bool is_relaxed(const ElfFile *file, const Elf64_Rela pair[2])
{
	const uint32_t adrp_mask = 0x9f000000, adrp = 0x90000000;
	const uint32_t add_mask = 0xffc00000, add = 0x91000000;
	return ELF64_R_TYPE(pair[0].r_info) == R_AARCH64_ADR_GOT_PAGE &&
	       ELF64_R_TYPE(pair[1].r_info) == R_AARCH64_LD64_GOT_LO12_NC &&
	       ELF64_R_SYM(pair[0].r_info) == ELF64_R_SYM(pair[1].r_info) &&
	       has_opcode(file, pair[0].r_offset, adrp_mask, adrp) &&
	       has_opcode(file, pair[1].r_offset, add_mask, add);
}

GArray *elf_relaxed_loads(const ElfFile *file)
{
	GArray *loads = g_array_new(FALSE, FALSE, sizeof(RelaxedLoad));
	if (file->header.e_machine != EM_AARCH64 || !elf_is_native64(file))
		return loads;

	for (size_t i = 0; i < file->section_count; i++) {
		const GElf_Shdr *header = &file->sections[i].header;
		const uint8_t *table = header->sh_type == SHT_RELA
					       ? elf_bytes(file, header->sh_offset, header->sh_size)
					       : NULL;
		Elf64_Rela pair[2];
		for (uint64_t at = 0; table && at + sizeof pair <= header->sh_size;
		     at += sizeof pair[0]) {
			memcpy(pair, table + at, sizeof pair);
			RelaxedLoad load = {pair[0].r_offset, header->sh_offset + at};
			if (is_relaxed(file, pair))
				g_array_append_val(loads, load);
		}
	}
	return loads;
}

bool elf_write_with_true_relocations(const ElfFile *file, const char *path, GError **error)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0700);
	if (fd < 0)
		return elf_fail_errno(error);
	bool written = elf_write_at(fd, elf_bytes(file, 0, file->size), file->size, 0, error);

	g_autoptr(GArray) loads = elf_relaxed_loads(file);
	for (guint i = 0; written && i < loads->len; i++) {
		uint64_t offset = g_array_index(loads, RelaxedLoad, i).offset;
		Elf64_Rela pair[2];
		memcpy(pair, elf_bytes(file, offset, sizeof pair), sizeof pair);
		uint64_t symbol = ELF64_R_SYM(pair[0].r_info);
		pair[0].r_info = ELF64_R_INFO(symbol, R_AARCH64_ADR_PREL_PG_HI21);
		pair[1].r_info = ELF64_R_INFO(symbol, R_AARCH64_ADD_ABS_LO12_NC);
		written = elf_write_at(fd, pair, sizeof pair, offset, error);
	}
	close(fd);
	return written;
}
