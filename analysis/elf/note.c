#include "analysis/elf/note.h"

#include <string.h>
#include <unistd.h>

#define OWNER "GNU"

typedef struct {
	const ElfSection *section; /* NULL when it has no header. */
	uint64_t offset, size;
	const uint8_t *bytes;
	Elf64_Nhdr header;
	size_t text_offset;
} Note;

static size_t padded(size_t size)
{
	return (size + 3) / 4 * 4;
}

/* BOLT writes no header for a section that follows an empty one, as -remove-symtab can leave. */
static bool locate_by_text(const ElfFile *file, const char *lead, Note *note)
{
	if (file->header.e_shstrndx >= file->section_count)
		return false;
	uint64_t start = file->sections[file->header.e_shstrndx].header.sh_offset;
	const uint8_t *rest = elf_bytes(file, start, file->size - start);
	g_autoptr(GString) wanted = g_string_new_len(OWNER, sizeof OWNER);
	g_string_append(wanted, lead);
	const uint8_t *owner =
		rest ? memmem(rest, file->size - start, wanted->str, wanted->len) : NULL;
	if (!owner || (size_t)(owner - rest) < sizeof note->header)
		return false;

	memcpy(&note->header, owner - sizeof note->header, sizeof note->header);
	note->offset = start + (uint64_t)(owner - rest) - sizeof note->header;
	note->size = sizeof note->header + sizeof OWNER + padded(note->header.n_descsz);
	return true;
}

static bool find_note(const ElfFile *file, const NoteName *name, Note *note)
{
	*note = (Note){.section = elf_section_named(file, name->section)};
	if (note->section) {
		note->offset = note->section->header.sh_offset;
		note->size = note->section->header.sh_size;
	}
	if (!elf_is_native64(file) || (!note->section && !locate_by_text(file, name->lead, note)))
		return false;

	note->bytes = elf_bytes(file, note->offset, note->size);
	if (!note->bytes || note->size < sizeof note->header)
		return false;
	for (size_t i = 0; i < file->segment_count; i++)
		if (file->segments[i].p_offset + file->segments[i].p_filesz > note->offset)
			return false; /* Loaded bytes cannot move. */
	memcpy(&note->header, note->bytes, sizeof note->header);
	note->text_offset = sizeof note->header + padded(note->header.n_namesz);
	return note->text_offset + note->header.n_descsz <= note->size;
}

char *elf_note_text(const char *path, const NoteName *name, GError **error)
{
	Note note;
	g_autoptr(GError) refusal = NULL;
	g_autoptr(ElfFile) file = elf_file_open(path, &refusal);
	if (refusal && refusal->domain == G_FILE_ERROR && refusal->code != G_FILE_ERROR_NOENT)
		g_propagate_error(error, g_steal_pointer(&refusal));
	if (!file || !find_note(file, name, &note))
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
	uint64_t start = note->offset;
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

bool elf_note_replace(const char *path, const NoteName *name, const char *text, GError **error)
{
	Note note;
	g_autoptr(ElfFile) file = elf_file_open(path, error);
	if (!file)
		return false;
	if (!find_note(file, name, &note)) {
		g_set_error(error, ANALYSIS_ERROR, 0, "there is no %s", name->section);
		return false;
	}
	uint64_t start = note.offset, old_size = note.size;
	g_autoptr(GByteArray) tail = encode_note(&note, text);
	size_t new_size = tail->len;
	int64_t growth = (int64_t)new_size - (int64_t)old_size;
	int64_t shift =
		(growth > 0 ? growth + ELF_NOTE_STEP - 1 : growth) / ELF_NOTE_STEP * ELF_NOTE_STEP;
	append_zeros(tail, old_size + (uint64_t)shift);
	g_byte_array_append(tail, note.bytes + old_size, (guint)(file->size - start - old_size));

	int fd = elf_open_with_size(path, start + tail->len, error);
	if (fd < 0)
		return false;
	bool written = elf_write_at(fd, tail->data, tail->len, start, error) &&
		       write_headers(file, &note, new_size, shift, fd, error);
	close(fd);
	return written;
}
