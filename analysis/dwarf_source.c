#include "analysis/dwarf_source.h"

#include <dwarf.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "analysis/dwarf_cursor.h"
#include "analysis/elf_decompress.h"

/*
 * BOLT writes DW_AT_GNU_ranges_base as a constant, which debuggers accept, while libdwarf refuses
 * the whole unit. Returns the offsets in the file at which an abbreviation declares it so.
 */
static GArray *find_constant_bases(const ElfFile *file)
{
	GArray *offsets = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	const ElfSection *section = elf_section_named(file, ".debug_abbrev");
	const uint8_t *start =
		section ? elf_bytes(file, section->header.sh_offset, section->header.sh_size)
			: NULL;
	if (!start || elf_debug_compression(file, section))
		return offsets;

	DwarfCursor cursor = {start, start + section->header.sh_size, false};
	while (dwarf_left(&cursor)) {
		if (!dwarf_uleb(&cursor)) /* The code, or the end of a table. */
			continue;
		dwarf_uleb(&cursor); /* The tag. */
		dwarf_uleb(&cursor); /* Whether it has children. */
		for (uint64_t name = 1, form = 1; name || form;) {
			uint64_t offset = section->header.sh_offset + (uint64_t)(cursor.at - start);
			name = dwarf_uleb(&cursor);
			form = dwarf_uleb(&cursor);
			if (form == DW_FORM_implicit_const)
				dwarf_uleb(&cursor);
			if (name == DW_AT_GNU_ranges_base && form != DW_FORM_sec_offset)
				g_array_append_val(offsets, offset);
		}
	}
	return offsets;
}

/* Nothing here needs the attribute, so it gets the number of one that libdwarf passes over. */
static bool hide_attributes(const GArray *offsets, int fd, GError **error)
{
	static const uint8_t low_bits = 0x80 | (DW_AT_GNU_pubnames & 0x7f);
	G_STATIC_ASSERT(DW_AT_GNU_pubnames >> 7 == DW_AT_GNU_ranges_base >> 7);
	for (guint i = 0; i < offsets->len; i++)
		if (!elf_write_at(fd, &low_bits, 1, g_array_index(offsets, uint64_t, i), error))
			return false;
	return true;
}

/* Debian 12's libdwarf has no zstd. */
int dwarf_source_open(const char *path, GError **error)
{
	g_autoptr(ElfFile) file = elf_file_open(path, error);
	if (!file)
		return -1;
	g_autoptr(GArray) bases = find_constant_bases(file);
	bool needs_copy = bases->len || elf_has_compressed_debug_info(file);

	int fd = needs_copy ? memfd_create("debug-info", MFD_CLOEXEC)
			    : fcntl(file->fd, F_DUPFD_CLOEXEC, 0);
	if (fd < 0) {
		elf_fail_errno(error);
		return -1;
	}
	if (!needs_copy ||
	    (elf_write_decompressed(file, fd, error) && hide_attributes(bases, fd, error)))
		return fd;
	close(fd);
	return -1;
}
