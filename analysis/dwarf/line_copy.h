/* Gives a private copy of a binary DWARF 5 line tables whose file numbers survive BOLT. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Its debug sections must not be compressed. `fd` is the same file, open for writing. */
bool dwarf_replace_line_tables(const char *path, int fd, GError **error);
