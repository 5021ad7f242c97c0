#include "analysis/elf_append.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* What follows in the file moves by a multiple of STEP, which keeps its alignment. */
enum { ALIGNMENT = 8, STEP = 64 };

typedef struct {
	const ElfFile *file;
	const GElf_Phdr *load;
	uint64_t cut, shift;	  /* The file's bytes from the cut on move. */
	uint64_t address, offset; /* Of the new bytes. */
	const MovedSection *moved;
	size_t count;
	int fd;
} Growth;

static uint64_t rounded_up(uint64_t value, uint64_t step)
{
	return (value + step - 1) / step * step;
}

static const GElf_Phdr *last_load(const ElfFile *file)
{
	const GElf_Phdr *last = NULL;
	for (size_t i = 0; i < file->segment_count; i++)
		if (file->segments[i].p_type == PT_LOAD &&
		    (!last || file->segments[i].p_vaddr > last->p_vaddr))
			last = &file->segments[i];
	return last;
}

static bool ends_by(uint64_t offset, uint64_t size, uint64_t cut)
{
	return offset <= cut && size <= cut - offset;
}

static bool can_cut_at(const ElfFile *file, uint64_t cut)
{
	const GElf_Ehdr *header = &file->header;
	if (header->e_phentsize != sizeof(Elf64_Phdr) || header->e_shoff < cut ||
	    !ends_by(header->e_phoff, file->segment_count * sizeof(Elf64_Phdr), cut))
		return false;
	for (size_t i = 0; i < file->segment_count; i++)
		if (!ends_by(file->segments[i].p_offset, file->segments[i].p_filesz, cut))
			return false;
	for (size_t i = 1; i < file->section_count; i++) {
		const GElf_Shdr *section = &file->sections[i].header;
		bool may_move = section->sh_offset >= cut && !(section->sh_flags & SHF_ALLOC);
		if (section->sh_type != SHT_NOBITS && section->sh_size && !may_move &&
		    !ends_by(section->sh_offset, section->sh_size, cut))
			return false;
	}
	return true;
}

uint64_t elf_append_address(const ElfFile *file)
{
	const GElf_Phdr *load = last_load(file);
	if (!elf_is_native64(file) || !load || load->p_filesz != load->p_memsz ||
	    !(load->p_flags & PF_R) || load->p_vaddr > INT64_MAX ||
	    !elf_bytes(file, load->p_offset, load->p_filesz) ||
	    !can_cut_at(file, load->p_offset + load->p_filesz))
		return 0;
	return rounded_up(load->p_vaddr + load->p_memsz, ALIGNMENT);
}

static bool write_segments(const Growth *growth, uint64_t size, GError **error)
{
	const ElfFile *file = growth->file;
	size_t table_size = file->segment_count * sizeof(Elf64_Phdr);
	g_autofree Elf64_Phdr *table = g_memdup2(file->segments, table_size);
	Elf64_Phdr *load = &table[growth->load - file->segments];
	load->p_filesz = load->p_memsz = growth->offset + size - load->p_offset;

	for (const MovedSection *moved = growth->moved; moved < growth->moved + growth->count;
	     moved++) {
		if (!moved->segment)
			continue;
		Elf64_Phdr *segment = &table[moved->segment - file->segments];
		segment->p_offset = growth->offset + moved->offset;
		segment->p_vaddr = segment->p_paddr = growth->address + moved->offset;
		segment->p_filesz = segment->p_memsz = moved->size;
	}
	return elf_write_at(growth->fd, table, table_size, file->header.e_phoff, error);
}

static bool write_sections(const Growth *growth, GError **error)
{
	const ElfFile *file = growth->file;
	g_autofree Elf64_Shdr *table = g_new(Elf64_Shdr, file->section_count);
	for (size_t i = 0; i < file->section_count; i++) {
		table[i] = file->sections[i].header;
		if (table[i].sh_offset >= growth->cut && !(table[i].sh_flags & SHF_ALLOC))
			table[i].sh_offset += growth->shift;
	}
	for (const MovedSection *moved = growth->moved; moved < growth->moved + growth->count;
	     moved++) {
		Elf64_Shdr *section = &table[moved->section - file->sections];
		section->sh_offset = growth->offset + moved->offset;
		section->sh_addr = growth->address + moved->offset;
		section->sh_size = moved->size;
		section->sh_addralign =
			MIN(section->sh_addralign, moved->offset % ALIGNMENT ? 4 : ALIGNMENT);
	}

	Elf64_Ehdr header = file->header;
	header.e_shoff += growth->shift;
	return elf_write_at(growth->fd, table, file->section_count * sizeof *table, header.e_shoff,
			    error) &&
	       elf_write_at(growth->fd, &header, sizeof header, 0, error);
}

static uint64_t new_offset(const Growth *growth, uint64_t offset)
{
	return offset >= growth->cut ? offset + growth->shift : offset;
}

static bool clear_words(const Growth *growth, const GArray *offsets, GError **error)
{
	static const uint64_t zero;
	for (guint i = 0; i < offsets->len; i++)
		if (!elf_write_at(growth->fd, &zero, sizeof zero,
				  new_offset(growth, g_array_index(offsets, uint64_t, i)), error))
			return false;
	return true;
}

/* A symbol at the start of a section goes with it. */
static bool write_symbols(const Growth *growth, GError **error)
{
	const ElfFile *file = growth->file;
	const ElfSection *table = elf_section_of_type(file, SHT_SYMTAB);
	const uint8_t *bytes =
		table ? elf_bytes(file, table->header.sh_offset, table->header.sh_size) : NULL;
	for (uint64_t at = 0; bytes && at + sizeof(Elf64_Sym) <= table->header.sh_size;
	     at += sizeof(Elf64_Sym)) {
		Elf64_Sym symbol;
		memcpy(&symbol, bytes + at, sizeof symbol);
		for (size_t i = 0; i < growth->count; i++) {
			const MovedSection *moved = &growth->moved[i];
			if (symbol.st_shndx != moved->section - file->sections ||
			    symbol.st_value != moved->section->header.sh_addr)
				continue;
			uint64_t offset = table->header.sh_offset + at;
			symbol.st_value = growth->address + moved->offset;
			if (!elf_write_at(growth->fd, &symbol, sizeof symbol,
					  new_offset(growth, offset), error))
				return false;
		}
	}
	return true;
}

static bool write_all(const Growth *growth, const GByteArray *bytes, GError **error)
{
	const ElfFile *file = growth->file;
	const uint8_t *old = elf_bytes(file, 0, file->size);
	struct stat status;
	if (!old || fstat(file->fd, &status) != 0 ||
	    fchmod(growth->fd, status.st_mode & ALLPERMS) != 0)
		return elf_fail_errno(error);
	return elf_write_at(growth->fd, old, growth->cut, 0, error) &&
	       elf_write_at(growth->fd, bytes->data, bytes->len, growth->offset, error) &&
	       elf_write_at(growth->fd, old + growth->cut, file->size - growth->cut,
			    growth->cut + growth->shift, error) &&
	       write_segments(growth, bytes->len, error) && write_sections(growth, error) &&
	       write_symbols(growth, error);
}

bool elf_append(const char *path, const ElfFile *file, const Appendix *appendix, GError **error)
{
	const GByteArray *bytes = appendix->bytes;
	const GElf_Phdr *load = last_load(file);
	Growth growth = {file,
			 load,
			 load->p_offset + load->p_filesz,
			 .address = elf_append_address(file),
			 .moved = appendix->moved,
			 .count = appendix->count};
	growth.offset = load->p_offset + (growth.address - load->p_vaddr);
	growth.shift = rounded_up(growth.offset + bytes->len - growth.cut, STEP);

	g_autofree char *beside = g_strconcat(path, ".XXXXXX", NULL);
	growth.fd = g_mkstemp_full(beside, O_WRONLY | O_CLOEXEC, S_IRUSR | S_IWUSR);
	if (growth.fd < 0)
		return elf_fail_errno(error);
	bool is_written =
		write_all(&growth, bytes, error) && clear_words(&growth, appendix->cleared, error);
	if (close(growth.fd) != 0 && is_written)
		is_written = elf_fail_errno(error);
	if (is_written && rename(beside, path) != 0)
		is_written = elf_fail_errno(error);
	if (!is_written)
		unlink(beside);
	return is_written;
}
