/* Undoes what build tools, CI services and web pages do to a log. */
#pragma once

#include "support/text.h"

/* Calls `visit` with each line, unwrapped and without colours, entities, timestamps or prefixes. */
void pasted_log_read(const char *text, size_t size, void (*visit)(const char *line, void *context),
		     void *context);
