/* An ELF file opened for reading, with its section and segment tables checked and listed. */
#pragma once

#include <gelf.h>
#include <glib.h>
#include <stdbool.h>

#ifndef SHT_RELR /* Before glibc 2.36. */
#define SHT_RELR 19
#endif

#define ANALYSIS_ERROR g_quark_from_static_string("boltguard-analysis")

typedef struct {
	Elf_Scn *handle;
	GElf_Shdr header;
	const char *name;
} ElfSection;

typedef struct {
	int fd;
	Elf *elf;
	uint64_t size;
	GElf_Ehdr header;
	ElfSection *sections; /* Indexed as in the file; 0 is the null section. */
	size_t section_count;
	GElf_Phdr *segments;
	size_t segment_count;
	bool is_mach_o; /* It stands for one: see mach_o.h. */
} ElfFile;

typedef struct {
	GElf_Sym symbol;
	const char *name;
} ElfSymbol;

/* By the magic number only. Neither holds for a file that the system does not let us read now. */
bool elf_is_elf(const char *path);
bool elf_is_not_elf(const char *path);
/* The other format that BOLT takes. */
bool elf_is_mach_o(const char *path);

/* An error of G_FILE_ERROR is the system's, and says nothing about the content. */
ElfFile *elf_file_open(const char *path, GError **error);
/* The same of a descriptor, which it owns from now on. */
ElfFile *elf_file_take(int fd, uint64_t size, GError **error);
void elf_file_close(ElfFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ElfFile, elf_file_close)

const ElfSection *elf_section_named(const ElfFile *file, const char *name);
const ElfSection *elf_section_of_type(const ElfFile *file, uint32_t type);
const GElf_Phdr *elf_segment_of_type(const ElfFile *file, uint32_t type);
/* The PT_LOAD that maps an address, or NULL. */
const GElf_Phdr *elf_segment_at(const ElfFile *file, uint64_t address);

/* NULL when the range is not wholly in the file. */
const uint8_t *elf_bytes(const ElfFile *file, uint64_t offset, uint64_t size);
const uint8_t *elf_bytes_at_address(const ElfFile *file, uint64_t address, uint64_t size);

/* The ElfSymbols of SHT_SYMTAB or SHT_DYNSYM, by index. Names live as long as the file. */
GArray *elf_symbols(const ElfFile *file, uint32_t table_type);

static inline bool elf_symbol_is_function(const ElfSymbol *entry)
{
	int type = GELF_ST_TYPE(entry->symbol.st_info);
	return (type == STT_FUNC || type == STT_GNU_IFUNC) && entry->symbol.st_shndx != SHN_UNDEF;
}

/* Whether the linker made it: an entry of a PLT, or one of mold's range thunks. */
bool elf_symbol_is_stub(const ElfFile *file, const ElfSymbol *entry);

/* Whether the headers can be edited as this machine's Elf64 structures. */
bool elf_is_native64(const ElfFile *file);

/* Sets an error of G_FILE_ERROR from errno, and returns false. */
bool elf_fail_errno(GError **error);

/* Opens the file for elf_write_at(), cut or extended to a size; -1 on an error. */
int elf_open_with_size(const char *path, uint64_t size, GError **error);

/* Sets `error` from errno when the write is short. */
bool elf_write_at(int fd, const void *bytes, size_t size, uint64_t offset, GError **error);

/* Writes new, plain contents for a section at the end of `fd`, a copy of the file. */
bool elf_move_section(const ElfFile *file, const ElfSection *section, const GByteArray *contents,
		      int fd, GError **error);
/* Adds one that is not loaded to a relocatable file, which `path` names and `fd` has open for
 * writing. */
bool elf_append_section(const char *path, int fd, const char *name, const GByteArray *contents,
			GError **error);
