/* What the tools that make packages would do to a file. None of them is run. */
#pragma once

#include "analysis/elf/file.h"

/* Why GNU strip, objcopy or eu-strip would damage the file, as a phrase; or NULL. */
char *elf_strip_obstacle(const ElfFile *file);
