#include "analysis/elf/decompress.h"

#include <errno.h>
#include <zlib.h>
#include <zstd.h>

#include "support/reading.h"

enum { COMPRESS_ZSTD = 2 }; /* ELFCOMPRESS_ZSTD, which older <elf.h> lacks. */

static bool is_gnu_compressed(const ElfSection *section)
{
	return g_str_has_prefix(section->name, ".zdebug_");
}

static bool is_zstd(const ElfSection *section, GElf_Chdr *header)
{
	return gelf_getchdr(section->handle, header) && header->ch_type == COMPRESS_ZSTD;
}

const char *elf_debug_compression(const ElfFile *file, const ElfSection *section)
{
	GElf_Chdr header;
	if (!elf_bytes(file, section->header.sh_offset, section->header.sh_size))
		return NULL;
	if (is_gnu_compressed(section))
		return "zlib";
	if (!g_str_has_prefix(section->name, ".debug_") ||
	    !(section->header.sh_flags & SHF_COMPRESSED))
		return NULL;
	return is_zstd(section, &header) ? "zstd" : "zlib";
}

typedef struct {
	size_t header_size;
	uint64_t plain_size;
	bool is_zstd;
} Packing;

static Packing packing_of(const ElfFile *file, const ElfSection *section)
{
	enum { GNU_MAGIC_SIZE = 4, GNU_HEADER_SIZE = 12 };
	GElf_Chdr header = {0};
	if (!is_gnu_compressed(section)) {
		bool has_zstd = is_zstd(section, &header);
		return (Packing){gelf_fsize(file->elf, ELF_T_CHDR, 1, EV_CURRENT), header.ch_size,
				 has_zstd};
	}
	const uint8_t *bytes = elf_bytes(file, section->header.sh_offset, GNU_HEADER_SIZE);
	uint64_t size = 0;
	if (bytes)
		memcpy(&size, bytes + GNU_MAGIC_SIZE, sizeof size);
	return (Packing){GNU_HEADER_SIZE, GUINT64_FROM_BE(size), false};
}

/* Not by elf_compress(), which changes the headers of the file's image, and works only once. */
static GBytes *unpack(const ElfFile *file, const ElfSection *section)
{
	/* Neither format packs more tightly. To ask for more would pass for a lack of memory. */
	enum { BEST_RATIO = 1 << 16 };
	Packing packing = packing_of(file, section);
	if (section->header.sh_size < packing.header_size ||
	    packing.plain_size / BEST_RATIO > section->header.sh_size)
		return NULL;
	const uint8_t *packed =
		elf_bytes(file, section->header.sh_offset, section->header.sh_size) +
		packing.header_size;
	size_t packed_size = section->header.sh_size - packing.header_size;

	errno = 0;
	uLongf size = packing.plain_size;
	g_autofree uint8_t *plain = g_try_malloc(MAX(size, 1));
	if (plain && (packing.is_zstd ? ZSTD_decompress(plain, size, packed, packed_size) == size
				      : uncompress(plain, &size, packed, packed_size) == Z_OK &&
						size == packing.plain_size))
		return g_bytes_new_take(g_steal_pointer(&plain), size);
	reading_note_failure();
	return NULL;
}

GBytes *elf_debug_contents(const ElfFile *file, const ElfSection *section)
{
	const uint8_t *bytes = elf_bytes(file, section->header.sh_offset, section->header.sh_size);
	if (!bytes || section->header.sh_type == SHT_NOBITS)
		return NULL;
	return elf_debug_compression(file, section)
		       ? unpack(file, section)
		       : g_bytes_new_static(bytes, section->header.sh_size);
}

/* ".zdebug_x" becomes ".debug_x" by starting one byte later, on a new dot. */
static bool rename_gnu_section(const ElfFile *file, Elf64_Shdr *header, int fd, GError **error)
{
	size_t names = 0;
	elf_getshdrstrndx(file->elf, &names);
	header->sh_name++;
	return elf_write_at(fd, ".", 1, file->sections[names].header.sh_offset + header->sh_name,
			    error);
}

static bool append_section(const ElfFile *file, size_t index, int fd, uint64_t *end, GError **error)
{
	const ElfSection *section = &file->sections[index];
	g_autoptr(GBytes) plain = unpack(file, section);
	if (!plain) {
		g_set_error(error, ANALYSIS_ERROR, 0, "%s cannot be decompressed", section->name);
		return false;
	}
	Elf64_Shdr header = section->header;
	header.sh_flags &= ~(uint64_t)SHF_COMPRESSED;
	header.sh_addralign = 1;
	header.sh_offset = *end;
	header.sh_size = g_bytes_get_size(plain);
	*end += header.sh_size;
	if (is_gnu_compressed(section) && !rename_gnu_section(file, &header, fd, error))
		return false;
	return elf_write_at(fd, g_bytes_get_data(plain, NULL), header.sh_size, header.sh_offset,
			    error) &&
	       elf_write_at(fd, &header, sizeof header,
			    file->header.e_shoff + index * sizeof header, error);
}

bool elf_write_decompressed(const ElfFile *file, int fd, GError **error)
{
	const uint8_t *image = elf_bytes(file, 0, file->size);
	if (!image || !elf_is_native64(file)) {
		g_set_error(error, ANALYSIS_ERROR, 0, "not a 64-bit ELF file in this byte order");
		return false;
	}
	if (!elf_write_at(fd, image, file->size, 0, error))
		return false;
	uint64_t end = file->size;
	for (size_t i = 0; i < file->section_count; i++)
		if (elf_debug_compression(file, &file->sections[i]) &&
		    !append_section(file, i, fd, &end, error))
			return false;
	return true;
}

bool elf_has_compressed_debug_info(const ElfFile *file)
{
	for (size_t i = 0; i < file->section_count; i++)
		if (elf_debug_compression(file, &file->sections[i]))
			return true;
	return false;
}
