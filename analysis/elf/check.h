/* Whether a rewritten binary can still stand in for the original. */
#pragma once

#include "analysis/elf/file.h"

enum { ELF_MOST_SEGMENTS = 65536 / sizeof(Elf64_Phdr) }; /* The limit of Linux. */

/*
 * The first defect of `output`, as a phrase, or NULL. What is already wrong with `input` is no
 * defect. `input` may be NULL when it cannot be read.
 */
char *elf_check_rewrite(const ElfFile *input, const ElfFile *output);

/* Like elf_check_rewrite(), and every loaded section must also be mapped with the same bytes. */
char *elf_check_same_image(const ElfFile *before, const ElfFile *after);
