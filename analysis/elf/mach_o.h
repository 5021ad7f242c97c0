/*
 * BOLT rewrites the functions of a Mach-O file in place, and nothing else. Such a file is compared
 * as an ELF file that has its bytes, sections and function symbols.
 */
#pragma once

#include "analysis/elf/file.h"

/* An error of ANALYSIS_ERROR says why nothing can be proved of it. */
ElfFile *mach_o_open(const char *path, GError **error);

bool mach_o_differs_outside_code(const ElfFile *input, const ElfFile *output);
