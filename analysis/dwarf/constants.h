/* Gives an output back the values of DW_FORM_implicit_const, which BOLT replaces with 0. */
#pragma once

#include "analysis/dwarf/sections.h"
#include "analysis/elf/edit.h"

/* `edit` is of the output. Returns how many entries have their values again. */
unsigned dwarf_restore_constants(const DwarfSections *input, const DwarfSections *output,
				 ElfEdit *edit);
