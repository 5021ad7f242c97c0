/* Debug info of fewer units, entries and strings, and of lines for the code that is left. */
#pragma once

#include "analysis/reduce/draft.h"

/*
 * Each drops the indexes and macros, and attributes that refer to what is gone. False when the file
 * has no debug info that can be read.
 */
bool reduce_units(const Draft *draft);
bool reduce_entries(const Draft *draft);
bool reduce_debug_strings(const Draft *draft);

/*
 * Copies the .dwo files that can be found into a folder, and leads their skeletons to them as
 * `named_folder`. False when there is none.
 */
bool gather_split_units(const Draft *draft, const char *folder, const char *named_folder);
