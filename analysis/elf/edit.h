/* Edits of a linked ELF file, gathered in memory and written to another path. */
#pragma once

#include "analysis/elf/file.h"

typedef struct {
	GElf_Shdr header; /* Its offset is that in the old file. */
	GBytes *contents; /* NULL while they are the old file's. */
	bool is_removed;
} EditedSection;

typedef struct {
	const ElfFile *file;
	uint8_t *bytes;	  /* A private copy of the old file. */
	GArray *sections; /* EditedSection, under their old indexes. New ones follow. */
	GArray *segments; /* GElf_Phdr. The writer derives their offsets from their addresses. */
	unsigned table_alignment;    /* Of the section headers, where more than 16. */
	bool has_headers_first;	     /* The program headers are written after the file's header. */
	bool has_unwind_index_first; /* .eh_frame_hdr is listed before .eh_frame. */
} ElfEdit;

/* NULL unless the file is whole, and in this machine's 64-bit layout. It must outlast the edit. */
ElfEdit *elf_edit_new(const ElfFile *file);
void elf_edit_free(ElfEdit *edit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ElfEdit, elf_edit_free)

static inline EditedSection *elf_edit_section(const ElfEdit *edit, size_t index)
{
	return &g_array_index(edit->sections, EditedSection, index);
}

static inline GElf_Phdr *elf_edit_segment(const ElfEdit *edit, guint index)
{
	return &g_array_index(edit->segments, GElf_Phdr, index);
}

static inline uint64_t round_up(uint64_t value, uint64_t alignment)
{
	return alignment > 1 ? (value + alignment - 1) / alignment * alignment : value;
}

/* The first of a type, or NULL. Valid until a segment is added. */
GElf_Phdr *elf_edit_find_segment(const ElfEdit *edit, uint32_t type);

/* Overwrites bytes that the old file has at an offset. */
void elf_edit_patch(ElfEdit *edit, uint64_t offset, const void *bytes, size_t size);

/* The same by an address. False when the file does not hold those bytes. */
bool elf_edit_patch_loaded(ElfEdit *edit, uint64_t address, const void *bytes, size_t size);

/* Calls `change` for each entry of a symbol table, as it is by now. */
typedef void SymbolChange(Elf64_Sym *symbol, const void *data);
void elf_edit_symbols(ElfEdit *edit, uint32_t table_type, SymbolChange *change, const void *data);

/* Takes the contents. A loaded section must have room for them. */
void elf_edit_set_contents(ElfEdit *edit, size_t section, GBytes *contents);

/* Puts fewer bytes in the place of a section's, and zeros after them. False if they are more. */
bool elf_edit_shrink(ElfEdit *edit, size_t section, const void *bytes, size_t size);

/* Returns its index. It has no contents yet. */
size_t elf_edit_add_section(ElfEdit *edit, const char *name, GElf_Shdr header);

/* Where elf_edit_load() would put its bytes. */
uint64_t elf_edit_free_address(const ElfEdit *edit, uint64_t alignment);

/* Maps room for read-only bytes above all else, and returns its address. */
uint64_t elf_edit_load(ElfEdit *edit, uint64_t size, uint64_t alignment);

/* Gives a loaded section, and its symbols, another address. Takes its contents there. */
void elf_edit_move(ElfEdit *edit, size_t section, uint64_t address, GBytes *contents);

/*
 * Creates the file, with the old one's mode. More segments than before need `has_headers_first`.
 * Fails only when the disk does.
 */
bool elf_edit_write(ElfEdit *edit, const char *path, GError **error);
/* For an edit that has only patches, so that all else stays byte for byte. */
bool elf_edit_write_patched(const ElfEdit *edit, const char *path, GError **error);
