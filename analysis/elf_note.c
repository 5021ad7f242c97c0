#include "analysis/elf_note.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

typedef struct {
	const ElfSection *section;
	const uint8_t *bytes;
	Elf64_Nhdr header;
	size_t text_offset;
} Note;

static size_t padded(size_t size)
{
	return (size + 3) / 4 * 4;
}

static bool find_note(const ElfFile *file, const char *section_name, Note *note)
{
	note->section = elf_section_named(file, section_name);
	if (!note->section || !elf_is_native64(file))
		return false;
	const GElf_Shdr *header = &note->section->header;
	note->bytes = elf_bytes(file, header->sh_offset, header->sh_size);
	if (!note->bytes || (header->sh_flags & SHF_ALLOC) || header->sh_size < sizeof note->header)
		return false;
	for (size_t i = 0; i < file->segment_count; i++)
		if (file->segments[i].p_offset + file->segments[i].p_filesz > header->sh_offset)
			return false; /* Loaded bytes cannot move. */
	memcpy(&note->header, note->bytes, sizeof note->header);
	note->text_offset = sizeof note->header + padded(note->header.n_namesz);
	return note->text_offset + note->header.n_descsz <= header->sh_size;
}

char *elf_note_text(const char *path, const char *section_name)
{
	Note note;
	g_autoptr(ElfFile) file = elf_file_open(path, NULL);
	if (!file || !find_note(file, section_name, &note))
		return NULL;
	return g_strndup((const char *)note.bytes + note.text_offset, note.header.n_descsz);
}

static void append_zeros(GByteArray *bytes, size_t until)
{
	static const uint8_t zero;
	while (bytes->len < until)
		g_byte_array_append(bytes, &zero, 1);
}

static GByteArray *encode_note(const Note *note, const char *text)
{
	GByteArray *bytes = g_byte_array_new();
	Elf64_Nhdr header = note->header;
	header.n_descsz = (Elf64_Word)strlen(text);
	g_byte_array_append(bytes, note->bytes, (guint)note->text_offset);
	memcpy(bytes->data, &header, sizeof header);
	g_byte_array_append(bytes, (const uint8_t *)text, header.n_descsz);
	append_zeros(bytes, padded(bytes->len));
	return bytes;
}

static bool write_headers(const ElfFile *file, const Note *note, size_t note_size, int64_t shift,
			  int fd, GError **error)
{
	uint64_t start = note->section->header.sh_offset;
	Elf64_Ehdr header = file->header;
	if (header.e_shoff > start)
		header.e_shoff += (uint64_t)shift;
	g_autofree Elf64_Shdr *table = g_new(Elf64_Shdr, file->section_count);
	for (size_t i = 0; i < file->section_count; i++) {
		table[i] = file->sections[i].header;
		if (&file->sections[i] == note->section)
			table[i].sh_size = note_size;
		else if (table[i].sh_offset > start && !(table[i].sh_flags & SHF_ALLOC))
			table[i].sh_offset += (uint64_t)shift;
	}
	return elf_write_at(fd, table, file->section_count * sizeof *table, header.e_shoff,
			    error) &&
	       elf_write_at(fd, &header, sizeof header, 0, error);
}

static int open_with_size(const char *path, uint64_t size, GError **error)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC);
	if (fd >= 0 && ftruncate(fd, (off_t)size) == 0)
		return fd;
	g_set_error_literal(error, G_FILE_ERROR, g_file_error_from_errno(errno), g_strerror(errno));
	if (fd >= 0)
		close(fd);
	return -1;
}

bool elf_note_replace(const char *path, const char *section_name, const char *text, GError **error)
{
	Note note;
	g_autoptr(ElfFile) file = elf_file_open(path, error);
	if (!file)
		return false;
	if (!find_note(file, section_name, &note)) {
		g_set_error(error, ANALYSIS_ERROR, 0, "there is no %s", section_name);
		return false;
	}
	uint64_t start = note.section->header.sh_offset, old_size = note.section->header.sh_size;
	g_autoptr(GByteArray) tail = encode_note(&note, text);
	size_t new_size = tail->len;
	int64_t growth = (int64_t)new_size - (int64_t)old_size;
	int64_t shift =
		(growth > 0 ? growth + ELF_NOTE_STEP - 1 : growth) / ELF_NOTE_STEP * ELF_NOTE_STEP;
	append_zeros(tail, old_size + (uint64_t)shift);
	g_byte_array_append(tail, note.bytes + old_size, (guint)(file->size - start - old_size));

	int fd = open_with_size(path, start + tail->len, error);
	if (fd < 0)
		return false;
	bool written = elf_write_at(fd, tail->data, tail->len, start, error) &&
		       write_headers(file, &note, new_size, shift, fd, error);
	close(fd);
	return written;
}

/* Appended sections come after the table of names, end to end, and nothing refers to them. */
static bool goes_after_note(const ElfFile *file, size_t index, const Note *note)
{
	const GElf_Shdr *header = &file->sections[index].header;
	/* The tables of instrumentation are still empty when they get their place. */
	return !g_str_has_prefix(file->sections[index].name, ".bolt.") &&
	       index > file->header.e_shstrndx && header->sh_addralign <= 1 &&
	       header->sh_offset + header->sh_size == file->sections[index + 1].header.sh_offset &&
	       header->sh_size > note->section->header.sh_size;
}

bool elf_note_order_by_size(const char *path, const char *section_name, GError **error)
{
	Note note;
	g_autoptr(ElfFile) file = elf_file_open(path, NULL);
	if (!file || !find_note(file, section_name, &note))
		return true;
	size_t last = (size_t)(note.section - file->sections), first = last;
	while (first > 1 && goes_after_note(file, first - 1, &note))
		first--;
	if (first == last)
		return true;

	uint64_t start = file->sections[first].header.sh_offset;
	g_autoptr(GByteArray) bytes = g_byte_array_new();
	g_autofree Elf64_Shdr *headers = g_new(Elf64_Shdr, last - first + 1);
	for (size_t i = 0; i <= last - first; i++) {
		headers[i] = file->sections[i ? first + i - 1 : last].header;
		const uint8_t *content = elf_bytes(file, headers[i].sh_offset, headers[i].sh_size);
		headers[i].sh_offset = start + bytes->len;
		g_byte_array_append(bytes, content, (guint)headers[i].sh_size);
	}
	int fd = open_with_size(path, file->size, error);
	if (fd < 0)
		return false;
	bool written = elf_write_at(fd, bytes->data, bytes->len, start, error) &&
		       elf_write_at(fd, headers, (last - first + 1) * sizeof *headers,
				    file->header.e_shoff + first * sizeof *headers, error);
	close(fd);
	return written;
}
