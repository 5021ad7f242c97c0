/* A .tar.gz that appears whole or not at all, with no owners or times in it. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct Tarball Tarball;

/* Errors are kept until tarball_finish(). */
Tarball *tarball_begin(const char *path);
void tarball_add_text(Tarball *tarball, const char *name, const char *text, bool executable);
void tarball_add_file(Tarball *tarball, const char *name, const char *path);
/* Frees the tarball. */
bool tarball_finish(Tarball *tarball, GError **error);
