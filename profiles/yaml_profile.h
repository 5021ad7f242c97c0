/* BOLT's YAML profiles, read as a stream of events. */
#pragma once

#include "profiles/counts.h"

/* The number of the line `---` when only comments and blank lines precede it, else 0. */
uint64_t yaml_profile_start(const char *path);

bool yaml_profile_read(const char *path, Profile *profile, GError **error);
