/* What relocations say about pointers to code. */
#pragma once

#include "analysis/elf_functions.h"

/* Sets address_taken, has_twin and pointed_inside. `symbols` is the static symbol table. */
void elf_pointers_mark(const ElfFile *file, const GArray *symbols, ElfFunctions *functions);
