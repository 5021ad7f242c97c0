/* Copies of an ELF file whose debug sections are not compressed. */
#pragma once

#include "analysis/elf/file.h"

/* "zlib" or "zstd" for a compressed debug section, else NULL. */
const char *elf_debug_compression(const ElfFile *file, const ElfSection *section);
bool elf_has_compressed_debug_info(const ElfFile *file);

/* A debug section's plain bytes, which last no longer than the file; NULL when it is damaged. */
GBytes *elf_debug_contents(const ElfFile *file, const ElfSection *section);

/* Writes the copy to an empty file. Everything that is loaded keeps its place. */
bool elf_write_decompressed(const ElfFile *file, int fd, GError **error);
