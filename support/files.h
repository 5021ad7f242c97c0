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

/* Replaces a regular file atomically, through a symlink; "-", devices and mounts in place. */
bool file_write(const char *path, const char *text, GError **error);

/* Copies the bytes, and the mode when it creates `to`. */
bool file_copy(const char *from, const char *to, GError **error);

/* Gives an existing file the bytes and the mode of another, in place. */
bool file_overwrite(const char *from, const char *to, GError **error);

/* Whether something is mounted on this path, which no rename can then replace. */
bool file_is_mount(const char *path);

/* Whether the path names one of our open descriptors, such as /dev/stdin or /dev/fd/63. */
bool file_is_descriptor(const char *path);

/* Whether it could be opened for writing, or created. Changes nothing. */
bool file_can_be_written(const char *path);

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
