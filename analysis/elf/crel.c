#include "analysis/elf/crel.h"

typedef struct {
	const uint8_t *at, *end;
} Bytes;

static uint64_t read_number(Bytes *bytes, bool is_signed)
{
	uint64_t number = 0;
	for (unsigned shift = 0; bytes->at < bytes->end && shift < 64;) {
		uint8_t byte = *bytes->at++;
		number |= (uint64_t)(byte & 0x7f) << shift;
		shift += 7;
		if (!(byte & 0x80))
			return is_signed && (byte & 0x40) && shift < 64
				       ? number | UINT64_MAX << shift
				       : number;
	}
	return number;
}

GArray *crel_read(const ElfFile *file, const GElf_Shdr *header)
{
	enum { NEW_SYMBOL = 1, NEW_TYPE = 2, NEW_ADDEND = 4, HAS_ADDENDS = 4 };
	GArray *entries = g_array_new(FALSE, FALSE, sizeof(Elf64_Rela));
	const uint8_t *start = elf_bytes(file, header->sh_offset, header->sh_size);
	if (!start)
		return entries;
	Bytes bytes = {start, start + header->sh_size};
	uint64_t head = read_number(&bytes, false), offset = 0, addend = 0;
	unsigned flag_bits = head & HAS_ADDENDS ? 3 : 2;
	uint32_t symbol = 0, type = 0;
	for (uint64_t left = head / 8; left && bytes.at < bytes.end; left--) {
		/* The flags and the step together may need more than 64 bits. */
		uint8_t first = *bytes.at++;
		offset += (first & 0x7fU) >> flag_bits;
		offset += first & 0x80 ? read_number(&bytes, false) << (7 - flag_bits) : 0;
		symbol += first & NEW_SYMBOL ? (uint32_t)read_number(&bytes, true) : 0;
		type += first & NEW_TYPE ? (uint32_t)read_number(&bytes, true) : 0;
		addend += first & NEW_ADDEND & head ? read_number(&bytes, true) : 0;
		g_array_append_vals(entries,
				    &(Elf64_Rela){offset << (head & 3), ELF64_R_INFO(symbol, type),
						  (int64_t)addend},
				    1);
	}
	return entries;
}
