/* What one line of a pasted log is. */
#pragma once

#include "support/text.h"

typedef enum {
	LINE_FOREIGN,  /* Prose, or another program's. */
	LINE_OPENING,  /* Only the start of a run prints it. */
	LINE_PROGRESS, /* Warnings too. */
	LINE_ERROR,
	LINE_FRAME,
	LINE_CRASH, /* The rest of a crash report. */
} LineKind;

typedef struct {
	LineKind kind;
	const char *text;    /* From where the tool's own words begin. */
	bool is_in_sentence; /* Someone's words lead up to it. */
} LogLine;

LogLine log_line_read(const char *line);

/* The exit status that a shell, make or another runner reports in this line, or 0. */
int log_line_status(const char *line);
