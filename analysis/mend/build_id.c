#include "analysis/mend/build_id.h"

#include <string.h>
#include <unistd.h>

#include "analysis/elf/file.h"

enum { DIGEST_SIZE = 16 };

typedef struct {
	uint64_t offset, size;
} Span;

static Span find_id(const ElfFile *file, const GElf_Shdr *section)
{
	const uint8_t *notes = elf_bytes(file, section->sh_offset, section->sh_size);
	uint64_t mask = section->sh_addralign == 8 ? 7 : 3;
	Elf64_Nhdr note;
	for (uint64_t at = 0; notes && at + sizeof note <= section->sh_size;) {
		memcpy(&note, notes + at, sizeof note);
		uint64_t name = at + sizeof note, id = (name + note.n_namesz + mask) & ~mask;
		if (id + note.n_descsz > section->sh_size)
			break;
		if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof ELF_NOTE_GNU &&
		    memcmp(notes + name, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) == 0)
			return (Span){section->sh_offset + id, note.n_descsz};
		at = (id + note.n_descsz + mask) & ~mask;
	}
	return (Span){0};
}

/* Debug info is most of a file, and counts by its size alone. Notes are out: one has the ID. */
static void digest_file(const ElfFile *file, Span kept, uint8_t digest[DIGEST_SIZE])
{
	g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);
	g_checksum_update(sum, elf_bytes(file, kept.offset, kept.size), (gssize)kept.size);
	g_checksum_update(sum, (const guchar *)file->segments,
			  (gssize)(file->segment_count * sizeof *file->segments));
	for (size_t i = 1; i < file->section_count; i++) {
		const GElf_Shdr *header = &file->sections[i].header;
		const uint8_t *bytes = elf_bytes(file, header->sh_offset, header->sh_size);
		if (header->sh_type == SHT_NOTE || header->sh_type == SHT_NOBITS || !bytes)
			continue;
		if (header->sh_flags & SHF_ALLOC)
			g_checksum_update(sum, bytes, (gssize)header->sh_size);
		else if (g_str_has_prefix(file->sections[i].name, ".debug_"))
			g_checksum_update(sum, (const guchar *)&header->sh_size,
					  sizeof header->sh_size);
	}
	gsize size = DIGEST_SIZE;
	g_checksum_get_digest(sum, digest, &size);
}

bool build_id_renew(const char *output, GError **error)
{
	g_autoptr(ElfFile) file = elf_file_open(output, NULL);
	Span id = {0};
	for (size_t i = 1; file && i < file->section_count && !id.size; i++)
		if (file->sections[i].header.sh_type == SHT_NOTE)
			id = find_id(file, &file->sections[i].header);
	if (!id.size)
		return true;

	uint8_t digest[DIGEST_SIZE];
	uint64_t size = MIN(id.size - id.size / 2, sizeof digest);
	Span kept = {id.offset, id.size - size};
	digest_file(file, kept, digest);
	int fd = elf_open_with_size(output, file->size, error);
	if (fd < 0)
		return false;
	bool written = elf_write_at(fd, digest, size, kept.offset + kept.size, error);
	close(fd);
	return written;
}
