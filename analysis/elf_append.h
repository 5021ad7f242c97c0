/* Gives loaded sections more room, at the end of the last segment. No program header is added. */
#pragma once

#include "analysis/elf_file.h"

typedef struct {
	const ElfSection *section;
	const GElf_Phdr *segment; /* One that names just this section, or NULL. */
	uint64_t offset, size;	  /* In the new bytes. */
} MovedSection;

typedef struct {
	const GByteArray *bytes;
	const MovedSection *moved;
	size_t count;
	const GArray *cleared; /* The old file's offset (uint64_t) of each word that becomes 0. */
} Appendix;

/* Where the new bytes will be loaded. 0 when the last segment cannot grow. */
uint64_t elf_append_address(const ElfFile *file);

/* Replaces the file at `path`, which `file` has open, wholly or not at all. */
bool elf_append(const char *path, const ElfFile *file, const Appendix *appendix, GError **error);
