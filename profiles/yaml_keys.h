/* The keys of a YAML profile that came after BOLT 18. They refine the counts, and replace none. */
#pragma once

#include <glib.h>
#include <stdbool.h>

bool yaml_key_is_late(const char *key);

/* Copies a profile without them and their values. */
bool yaml_write_without_late_keys(const char *path, const char *copy_path, GError **error);
