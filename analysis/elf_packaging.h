/* What the tools that make packages would do to a file. None of them is run. */
#pragma once

#include "analysis/dwarf_audit.h"

/* Why GNU strip, objcopy or eu-strip would damage the file, as a phrase; or NULL. */
char *elf_strip_obstacle(const ElfFile *file);

/* Why dwz 0.15 would refuse the audited file, as a phrase; or NULL. */
char *elf_dwz_obstacle(const DwarfAudit *audit);
