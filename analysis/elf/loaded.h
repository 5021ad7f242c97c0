/* What a loader reads of a 64-bit file, found as it does: by the segments. Safe in any thread. */
#pragma once

#include "analysis/elf/file.h"

/* The entries (Elf64_Dyn) of PT_DYNAMIC, without the closing one. */
GArray *elf_loaded_dynamic(const ElfFile *file);
/* The first of a tag, or NULL. */
const Elf64_Dyn *elf_dynamic_entry(const GArray *entries, int64_t tag);
/* Its value, or 0. */
uint64_t elf_dynamic_value(const GArray *entries, int64_t tag);

/* The relocations (Elf64_Rela) of DT_JMPREL, in their order. `offset` may be NULL. */
GArray *elf_loaded_plt_relocations(const ElfFile *file, uint64_t *offset);
/* Whether the loader binds a call at its first use, and then finds its relocation by number. */
bool elf_binds_lazily(const ElfFile *file);

/* The bits of the property that turns on IBT and SHSTK, or BTI and PAC. */
uint32_t elf_protection_features(const ElfFile *file);

/* Whether the loader may bind this name of the file's to a definition in another. */
bool elf_symbol_can_be_interposed(const ElfFile *file, const GElf_Sym *symbol);
