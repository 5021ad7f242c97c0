/* What a loader reads of a 64-bit file, found as it does: by the segments. Safe in any thread. */
#pragma once

#include "analysis/elf_file.h"

/* The entries (Elf64_Dyn) of PT_DYNAMIC, without the closing one. */
GArray *elf_loaded_dynamic(const ElfFile *file);
/* The first of a tag, or NULL. */
const Elf64_Dyn *elf_dynamic_entry(const GArray *entries, int64_t tag);

/* The bits of the property that turns on IBT and SHSTK, or BTI and PAC. */
uint32_t elf_protection_features(const ElfFile *file);
