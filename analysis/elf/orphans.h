/* Fragments that a compiler split off, and that no function of their parent's name goes with. */
#pragma once

#include "analysis/elf/functions.h"

/* `name` is as BOLT gives it. */
bool elf_is_orphan(const ElfFunctions *functions, const char *name);

/* Writes a copy in which the function that jumps into each orphan also has, as a local symbol, the
 * name that the orphan implies. No symbol is renamed, so profiles and flags still fit. */
bool elf_write_with_parents(const ElfFile *file, const char *path, GError **error);
