/* Shows trials as they end: one line that updates on a terminal, a line for each in a log. */
#pragma once

#include "trial/lab.h"

typedef struct {
	bool on_terminal;
	bool line_is_open;
} Progress;

Observer progress_observer(Progress *progress);

/* Erases the updating line. */
void progress_finish(Progress *progress);
