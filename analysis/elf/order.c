#include "analysis/elf/order.h"

#include <string.h>
#include <unistd.h>

/* The indices of one section and of the ends of the run of ordered sections around it. */
typedef struct {
	size_t first, own, last;
} Span;

/* Appended sections come after the string tables, and nothing refers to them. */
static bool is_ordered(const ElfFile *file, size_t index)
{
	const ElfSection *section = &file->sections[index];
	/* The tables of instrumentation and of -enable-bat are empty when they get their place. */
	bool is_filled_late = g_str_has_prefix(section->name, ".bolt.") ||
			      g_str_equal(section->name, ".note.bolt_bat");
	return index > file->header.e_shstrndx && section->header.sh_type != SHT_STRTAB &&
	       section->header.sh_addralign <= 1 && !is_filled_late &&
	       elf_bytes(file, section->header.sh_offset, section->header.sh_size);
}

static bool touches_next(const ElfFile *file, size_t index)
{
	const GElf_Shdr *header = &file->sections[index].header;
	return index + 1 < file->section_count && is_ordered(file, index) &&
	       is_ordered(file, index + 1) &&
	       header->sh_offset + header->sh_size == file->sections[index + 1].header.sh_offset;
}

static Span span_around(const ElfFile *file, const char *section_name)
{
	const ElfSection *section = elf_section_named(file, section_name);
	size_t own = section ? (size_t)(section - file->sections) : 0;
	Span span = {own, own, own};
	while (span.first && touches_next(file, span.first - 1))
		span.first--;
	while (section && touches_next(file, span.last))
		span.last++;
	return span;
}

static size_t place_for(const ElfFile *file, Span span, uint64_t size)
{
	size_t place = span.first;
	for (size_t i = span.first; i <= span.last && span.first < span.last; i++) {
		const ElfSection *other = &file->sections[i];
		bool wins_tie = strcmp(other->name, file->sections[span.own].name) < 0;
		place += i != span.own && (other->header.sh_size < size ||
					   (other->header.sh_size == size && wins_tie));
	}
	return place;
}

bool elf_order_is_stale(const ElfFile *file, const char *section_name, uint64_t old_size)
{
	Span span = span_around(file, section_name);
	return span.own && place_for(file, span, old_size) == span.own &&
	       place_for(file, span, file->sections[span.own].header.sh_size) != span.own;
}

bool elf_order_restore(const ElfFile *file, const char *path, const char *section_name,
		       GError **error)
{
	Span span = span_around(file, section_name);
	size_t place = place_for(file, span, file->sections[span.own].header.sh_size);
	g_autoptr(GArray) headers = g_array_new(FALSE, FALSE, sizeof(Elf64_Shdr));
	for (size_t i = span.first; i <= span.last; i++)
		if (i != span.own)
			g_array_append_val(headers, file->sections[i].header);
	g_array_insert_val(headers, (guint)(place - span.first), file->sections[span.own].header);

	uint64_t start = file->sections[span.first].header.sh_offset;
	g_autoptr(GByteArray) bytes = g_byte_array_new();
	for (guint i = 0; i < headers->len; i++) {
		Elf64_Shdr *header = &g_array_index(headers, Elf64_Shdr, i);
		const uint8_t *content = elf_bytes(file, header->sh_offset, header->sh_size);
		header->sh_offset = start + bytes->len;
		g_byte_array_append(bytes, content, (guint)header->sh_size);
	}

	int fd = elf_open_with_size(path, file->size, error);
	if (fd < 0)
		return false;
	bool written = elf_write_at(fd, bytes->data, bytes->len, start, error) &&
		       elf_write_at(fd, headers->data, headers->len * sizeof(Elf64_Shdr),
				    file->header.e_shoff + span.first * sizeof(Elf64_Shdr), error);
	close(fd);
	return written;
}
