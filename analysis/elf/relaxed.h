/* AArch64: loads from the GOT that the linker made additions, and whose relocations it left. */
#pragma once

#include "analysis/elf/file.h"

typedef struct {
	uint64_t address; /* Of the ADRP. */
	uint64_t offset;  /* In the file, of its relocation. That of the ADD follows. */
} RelaxedLoad;

GArray *elf_relaxed_loads(const ElfFile *file);

/* Writes a copy whose relocations say what those instructions do. */
bool elf_write_with_true_relocations(const ElfFile *file, const char *path, GError **error);
