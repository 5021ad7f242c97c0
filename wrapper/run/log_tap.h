/* What BOLT gets in place of the user's -log-file, so that we see what it writes there. */
#pragma once

#include <glib.h>

typedef struct {
	char *path; /* For BOLT to open. */
	int reader;
	int writer; /* Held, so that the reader meets no end before BOLT has begun; or -1. */
} LogTap;

/* `folder` is private. NULL when the system has neither a terminal nor a pipe to give. */
LogTap *log_tap_new(const char *folder);
void log_tap_free(LogTap *tap);
