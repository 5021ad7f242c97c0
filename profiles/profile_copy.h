/* Writing changed copies of a profile. */
#pragma once

#include "profiles/profile.h"

/*
 * Copies a profile as BOLT wants it: untidy lines tidied, torn ones left out. With `functions`, a
 * set of names, an fdata profile keeps only the records whose functions are all in the set.
 */
bool profile_write_copy(const char *path, const char *copy_path, GHashTable *functions,
			GError **error);
