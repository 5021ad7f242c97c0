/* A file in a form that libdwarf can read. Private to analysis/. */
#pragma once

#include <glib.h>

/* A descriptor of the file, or of an adapted copy in memory; -1 on an error. */
int dwarf_source_open(const char *path, GError **error);
