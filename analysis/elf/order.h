/* BOLT 15 orders the sections that it appends by size, so one that was resized may have to move. */
#pragma once

#include "analysis/elf/file.h"

/* Whether the section stands where `old_size` would put it, and its size now would not. */
bool elf_order_is_stale(const ElfFile *file, const char *section_name, uint64_t old_size);

/* Moves the section to the place for its size. `file` is `path`, opened. */
bool elf_order_restore(const ElfFile *file, const char *path, const char *section_name,
		       GError **error);
