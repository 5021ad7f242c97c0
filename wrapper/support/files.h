/* Small file operations. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

enum { LINK_LIMIT = 40 }; /* Links in a row, as in Linux. */

bool write_all(int fd, const void *bytes, size_t size);

/* Reads a file or pipe (NULL: standard input) whole, and refuses more than `limit` bytes. */
GString *file_read(const char *path, size_t limit, GError **error);

/* The same, decoded by text_decode(). */
GString *file_read_text(const char *path, size_t limit, GError **error);

/* A small file in a folder, as text; empty when it cannot be read. */
char *file_text(const char *folder, const char *name);

/* Replaces a regular file atomically, through a symlink; "-" and devices are written to. */
bool file_write(const char *path, const char *text, GError **error);

/* Copies the bytes, and the mode when it creates `to`. */
bool file_copy(const char *from, const char *to, GError **error);

/* 0 for NULL and for a missing file. */
double file_megabytes(const char *path);

bool file_is_same(const char *a, const char *b);

/* The path to which a link leads in one step; NULL when it is not a link. */
char *file_link_target(const char *path);

/* Where a write to `path` lands: the last link is followed even if its target is missing. */
char *file_follow_links(const char *path);

/* NULL when the path does not exist. */
char *file_real_path(const char *path);

void remove_tree(const char *path);
