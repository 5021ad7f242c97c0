/* Disassembly for a bug report. */
#pragma once

#include "analysis/elf/image.h"

/*
 * The functions that hold these addresses. With an output, which may be NULL, each stands beside
 * the code that has its name there.
 */
char *listing_of(const Image *input, const GArray *addresses, const Image *output);
