/* Made-up names in place of the user's. Each distinct name is an item. */
#pragma once

#include "analysis/reduce/draft.h"

typedef struct Aliases Aliases;

/* With no selection, every name stays. */
Aliases *aliases_new(Selection *selection);
void aliases_free(Aliases *aliases);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Aliases, aliases_free)

/* Each result lasts as long as the Aliases. */

/* Keeps the suffixes that mean something to BOLT, such as `.cold`. */
const char *alias_of_symbol(Aliases *aliases, const ElfSymbol *entry);
/* Renames each part between slashes, so that paths keep what they have in common. */
const char *alias_of_text(Aliases *aliases, const char *text);
const char *alias_of_section(Aliases *aliases, const char *name);

/* Whether a name tells nothing about the program. */
bool name_is_made_up(const char *name);
bool section_name_is_standard(const char *name);
