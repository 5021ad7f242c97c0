/* What relocations say about pointers to code. */
#pragma once

#include "analysis/elf/functions.h"

/* Sets address_taken, has_twin and pointed_inside. */
void elf_pointers_mark(const Image *image, ElfFunctions *functions);
