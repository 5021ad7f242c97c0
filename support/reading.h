/*
 * Opens files for parsers. An opening that fails for want of descriptors or memory says nothing
 * about the file, so it is remembered here, however the parser goes on.
 */
#pragma once

#include <stdbool.h>
#include <stdio.h>

/* As open() with O_RDONLY and O_CLOEXEC added, and as fopen(). */
int reading_open(const char *path, int flags);
FILE *reading_open_stream(const char *path);

/* Call when a library has failed to read: errno tells whether the system was the reason. */
void reading_note_failure(void);

/* Whether that has happened since the last call. */
bool reading_take_refusal(void);
