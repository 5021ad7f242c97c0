#include "analysis/elf/file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/error.h"
#include "support/reading.h"

/* O_NONBLOCK, so that a FIFO is refused rather than waited for. */
static int open_regular(const char *path, struct stat *status)
{
	int fd = reading_open(path, O_NONBLOCK);
	if (fd < 0 || (fstat(fd, status) == 0 && S_ISREG(status->st_mode)))
		return fd;
	close(fd);
	errno = EINVAL;
	return -1;
}

bool elf_fail_errno(GError **error)
{
	g_set_error_literal(error, G_FILE_ERROR, g_file_error_from_errno(errno), g_strerror(errno));
	return false;
}

typedef enum { MAGIC_UNREAD, MAGIC_ELF, MAGIC_MACH_O, MAGIC_OTHER } Magic;

static Magic read_magic(const char *path)
{
	struct stat status;
	char magic[SELFMAG];
	if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
		return MAGIC_OTHER;
	int fd = open_regular(path, &status);
	if (fd < 0)
		return MAGIC_UNREAD;

	ssize_t size = read(fd, magic, SELFMAG);
	close(fd);
	if (size < 0)
		return MAGIC_UNREAD;
	if (size == SELFMAG && memcmp(magic, "\xcf\xfa\xed\xfe", SELFMAG) == 0)
		return MAGIC_MACH_O;
	return size == SELFMAG && memcmp(magic, ELFMAG, SELFMAG) == 0 ? MAGIC_ELF : MAGIC_OTHER;
}

bool elf_is_elf(const char *path)
{
	return read_magic(path) == MAGIC_ELF;
}

bool elf_is_not_elf(const char *path)
{
	return read_magic(path) >= MAGIC_MACH_O;
}

bool elf_is_mach_o(const char *path)
{
	return read_magic(path) == MAGIC_MACH_O;
}

static bool read_sections(ElfFile *file)
{
	size_t count = 0, names = 0;
	if (elf_getshdrnum(file->elf, &count) || count > file->size)
		return false;
	if (count == 0)
		return file->header.e_shoff == 0; /* libelf hides a table that was cut off. */
	if (elf_getshdrstrndx(file->elf, &names))
		return false;
	file->sections = g_new0(ElfSection, count);
	for (size_t i = 0; i < count; i++) {
		ElfSection *section = &file->sections[i];
		section->handle = elf_getscn(file->elf, i);
		if (!section->handle || !gelf_getshdr(section->handle, &section->header))
			return false;
		const char *name = elf_strptr(file->elf, names, section->header.sh_name);
		section->name = name ? name : "";
	}
	file->section_count = count;
	return true;
}

static bool read_segments(ElfFile *file)
{
	size_t count = 0;
	if (elf_getphdrnum(file->elf, &count) || count > file->size)
		return false;
	file->segments = g_new0(GElf_Phdr, count);
	for (size_t i = 0; i < count; i++)
		if (!gelf_getphdr(file->elf, (int)i, &file->segments[i]))
			return false;
	file->segment_count = count;
	return true;
}

ElfFile *elf_file_open(const char *path, GError **error)
{
	struct stat status;
	int fd = open_regular(path, &status);
	if (fd >= 0)
		return elf_file_take(fd, (uint64_t)status.st_size, error);
	if (errno == EINVAL)
		g_set_error_literal(error, ANALYSIS_ERROR, 0, "not a regular file");
	else
		elf_fail_errno(error);
	return NULL;
}

ElfFile *elf_file_take(int fd, uint64_t size, GError **error)
{
	g_autoptr(ElfFile) file = g_new0(ElfFile, 1);
	const char *problem = NULL;
	file->fd = fd;
	file->size = size;

	elf_version(EV_CURRENT);
	errno = 0;
	file->elf = elf_begin(file->fd, ELF_C_READ_MMAP_PRIVATE, NULL);
	if (!file->elf || !elf_rawfile(file->elf, NULL) || !gelf_getehdr(file->elf, &file->header))
		problem = "not an ELF file";
	else if (!read_sections(file))
		problem = "the section table is damaged or cut off";
	else if (!read_segments(file))
		problem = "the segment table is damaged or cut off";
	if (problem && errno == ENOMEM) {
		reading_note_failure();
		elf_fail_errno(error);
		return NULL;
	}
	if (problem) {
		g_set_error_literal(error, ANALYSIS_ERROR, 0, problem);
		return NULL;
	}
	return g_steal_pointer(&file);
}

void elf_file_close(ElfFile *file)
{
	elf_end(file->elf);
	close(file->fd);
	g_free(file->sections);
	g_free(file->segments);
	g_free(file);
}

const ElfSection *elf_section_named(const ElfFile *file, const char *name)
{
	for (size_t i = 0; i < file->section_count; i++)
		if (g_str_equal(file->sections[i].name, name))
			return &file->sections[i];
	return NULL;
}

const ElfSection *elf_section_of_type(const ElfFile *file, uint32_t type)
{
	for (size_t i = 0; i < file->section_count; i++)
		if (file->sections[i].header.sh_type == type)
			return &file->sections[i];
	return NULL;
}

const GElf_Phdr *elf_segment_of_type(const ElfFile *file, uint32_t type)
{
	for (size_t i = 0; i < file->segment_count; i++)
		if (file->segments[i].p_type == type)
			return &file->segments[i];
	return NULL;
}

const GElf_Phdr *elf_segment_at(const ElfFile *file, uint64_t address)
{
	for (size_t i = 0; i < file->segment_count; i++) {
		const GElf_Phdr *segment = &file->segments[i];
		if (segment->p_type == PT_LOAD && address >= segment->p_vaddr &&
		    address - segment->p_vaddr < segment->p_memsz)
			return segment;
	}
	return NULL;
}

const uint8_t *elf_bytes(const ElfFile *file, uint64_t offset, uint64_t size)
{
	size_t total = 0;
	const char *image = elf_rawfile(file->elf, &total);
	if (!image || offset > total || size > total - offset)
		return NULL;
	return (const uint8_t *)image + offset;
}

const uint8_t *elf_bytes_at_address(const ElfFile *file, uint64_t address, uint64_t size)
{
	const GElf_Phdr *segment = elf_segment_at(file, address);
	if (!segment)
		return NULL;
	uint64_t start = address - segment->p_vaddr;
	if (start > segment->p_filesz || size > segment->p_filesz - start)
		return NULL;
	return elf_bytes(file, segment->p_offset + start, size);
}

GArray *elf_symbols(const ElfFile *file, uint32_t table_type)
{
	GArray *symbols = g_array_new(FALSE, FALSE, sizeof(ElfSymbol));
	const ElfSection *table = elf_section_of_type(file, table_type);
	Elf_Data *data = table ? elf_getdata(table->handle, NULL) : NULL;
	if (table && !data)
		reading_note_failure();
	ElfSymbol entry;
	for (int i = 0; data && gelf_getsym(data, i, &entry.symbol); i++) {
		const char *name =
			elf_strptr(file->elf, table->header.sh_link, entry.symbol.st_name);
		entry.name = name ? name : "";
		g_array_append_val(symbols, entry);
	}
	return symbols;
}

bool elf_symbol_is_stub(const ElfFile *file, const ElfSymbol *entry)
{
	size_t index = entry->symbol.st_shndx;
	const char *section = index < file->section_count ? file->sections[index].name : "";
	return g_str_has_prefix(section, ".plt") || g_str_equal(section, ".iplt") ||
	       g_str_has_suffix(entry->name, "$thunk");
}

bool elf_is_native64(const ElfFile *file)
{
	int order = G_BYTE_ORDER == G_LITTLE_ENDIAN ? ELFDATA2LSB : ELFDATA2MSB;
	return file->header.e_ident[EI_CLASS] == ELFCLASS64 &&
	       file->header.e_ident[EI_DATA] == order &&
	       file->header.e_shentsize == sizeof(Elf64_Shdr);
}

int elf_open_with_size(const char *path, uint64_t size, GError **error)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC);
	if (fd >= 0 && ftruncate(fd, (off_t)size) == 0)
		return fd;
	elf_fail_errno(error);
	if (fd >= 0)
		close(fd);
	return -1;
}

bool elf_write_at(int fd, const void *bytes, size_t size, uint64_t offset, GError **error)
{
	for (size_t done = 0; done < size;) {
		ssize_t count =
			pwrite(fd, (const char *)bytes + done, size - done, (off_t)(offset + done));
		if (count < 0 && errno == EINTR)
			continue;
		if (count <= 0)
			return elf_fail_errno(error);
		done += (size_t)count;
	}
	return true;
}

bool elf_move_section(const ElfFile *file, const ElfSection *section, const GByteArray *contents,
		      int fd, GError **error)
{
	off_t end = lseek(fd, 0, SEEK_END);
	if (end < 0)
		return elf_fail_errno(error);
	Elf64_Shdr header = section->header;
	header.sh_offset = (uint64_t)end;
	header.sh_size = contents->len;
	header.sh_flags &= ~(uint64_t)SHF_COMPRESSED;
	uint64_t index = (uint64_t)(section - file->sections);
	return elf_write_at(fd, contents->data, contents->len, header.sh_offset, error) &&
	       elf_write_at(fd, &header, sizeof header,
			    file->header.e_shoff + index * sizeof header, error);
}

bool elf_append_section(const char *path, int fd, const char *name, const GByteArray *contents,
			GError **error)
{
	g_autoptr(ElfFile) file = elf_file_open(path, error);
	if (!file)
		return false;
	Elf64_Ehdr header = file->header;
	if (!header.e_shnum || header.e_shstrndx >= header.e_shnum)
		return fail(error, "%s has too many sections", path);
	g_autofree Elf64_Shdr *table = g_new(Elf64_Shdr, header.e_shnum + 1);
	for (size_t i = 0; i < header.e_shnum; i++)
		table[i] = file->sections[i].header;
	Elf64_Shdr *names = &table[header.e_shstrndx];
	const uint8_t *old_names = elf_bytes(file, names->sh_offset, names->sh_size);
	if (!old_names)
		return fail(error, "%s is truncated", path);

	g_autoptr(GByteArray) tail = g_byte_array_new();
	table[header.e_shnum++] =
		(Elf64_Shdr){(Elf64_Word)names->sh_size, SHT_PROGBITS,	SHF_EXCLUDE,
			     .sh_offset = file->size,	 contents->len, .sh_addralign = 1};
	g_byte_array_append(tail, contents->data, contents->len);
	g_byte_array_append(tail, old_names, (guint)names->sh_size);
	g_byte_array_append(tail, (const uint8_t *)name, (guint)strlen(name) + 1);
	names->sh_offset = file->size + contents->len;
	names->sh_size = tail->len - contents->len;
	header.e_shoff = (file->size + tail->len + 7) & ~7ULL;
	return elf_write_at(fd, tail->data, tail->len, file->size, error) &&
	       elf_write_at(fd, table, header.e_shnum * sizeof *table, header.e_shoff, error) &&
	       elf_write_at(fd, &header, sizeof header, 0, error);
}
