/* All that differs between libdwarf 20210528 (Debian 12) and the API of 0.x to 2.x. */
#pragma once

#include <dwarf.h>
#include <libdwarf.h>
#include <stddef.h>

#ifdef DW_LIBDWARF_VERSION_MAJOR

static inline int dwarf_api_init(int fd, Dwarf_Debug *debug, Dwarf_Error *error)
{
	return dwarf_init_b(fd, DW_GROUPNUMBER_ANY, NULL, NULL, debug, error);
}

static inline void dwarf_api_finish(Dwarf_Debug debug)
{
	dwarf_finish(debug);
}

#else

/* Not dwarf_elf_init(), which would apply .rela.debug_* to a binary that is already linked. */
static inline int dwarf_api_init(int fd, Dwarf_Debug *debug, Dwarf_Error *error)
{
	return dwarf_init_b(fd, DW_DLC_READ, DW_GROUPNUMBER_ANY, NULL, NULL, debug, error);
}

static inline void dwarf_api_finish(Dwarf_Debug debug)
{
	Dwarf_Error error = NULL;
	dwarf_finish(debug, &error);
}

#endif
