/* LLVM's compact relocations: each is stored as its differences from the last. */
#pragma once

#include "analysis/elf/file.h"

#ifndef SHT_CREL
#define SHT_CREL 0x40000014
#endif

/* Elf64_Rela, as far as they can be read. */
GArray *crel_read(const ElfFile *file, const GElf_Shdr *header);
