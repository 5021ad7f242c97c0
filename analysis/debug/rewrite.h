/* All of an output's debug info, from the input's. */
#pragma once

#include "analysis/debug/split_writer.h"
#include "analysis/elf/edit.h"

/*
 * Replaces the debug sections that BOLT wrote, and the .dwo files that those name. False, with
 * nothing changed, when the input's cannot be read or use what cannot be written.
 */
bool debug_info_rewrite(const Translator *translator, const DwarfSections *input, SplitPlace place,
			ElfEdit *edit);
