/* All of an output's debug info, from the input's. */
#pragma once

#include "analysis/debug/split_writer.h"
#include "analysis/elf/edit.h"

/* Also writes the .dwo files. False, with none written, when the input's sections cannot be read or
 * use what cannot be written. */
bool debug_info_translate(const Translator *translator, SplitPlace place, NewSections *sections);
/* In place of those that BOLT wrote. */
void debug_info_install(NewSections *sections, ElfEdit *edit);
