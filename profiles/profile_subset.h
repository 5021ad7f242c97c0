/* A copy of a profile for a binary that has fewer functions, under other names. */
#pragma once

#include "profiles/profile.h"

typedef struct {
	GHashTable *names; /* From the old name to the new. Any other function is gone. */
	/* Asked once about each line of fdata, or function of YAML, that is left. May be NULL. */
	bool (*keeps)(void *data);
	void *data;
} ProfileSubset;

/* All else stays byte for byte, since a flaw may be what is sought. `copy_path` may be NULL. */
bool profile_write_subset(const char *path, const char *copy_path, const ProfileSubset *subset,
			  GError **error);
