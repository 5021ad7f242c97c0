/* Where `-o` points, and how a finished output gets there. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
	DESTINATION_FILE,    /* Replaced by a rename. */
	DESTINATION_STREAM,  /* A device or pipe, which is written to. */
	DESTINATION_NULL,    /* /dev/null, which BOLT treats specially. */
	DESTINATION_UNUSABLE /* None, "-", or a path that BOLT will refuse. BOLT gets it as it is.
			      */
} DestinationKind;

typedef struct {
	DestinationKind kind;
	char *path; /* For a file, with the symlink followed. */
	char *folder;
	bool is_mount; /* It is written in place, so its folder need not be writable. */
	char *name;    /* What trials call their output. */
} Destination;

Destination destination_of(const char *output);
void destination_clear(Destination *destination);

/* Also moves the files beside `file`, which BOLT named after it. */
bool destination_publish(const Destination *destination, const char *file, GError **error);
