/* The commands. */
#pragma once

#include "job/outcome.h"

typedef struct {
	Mode mode;
	const Strings *words; /* Without the command's name and the --guard- options. */
	const Settings *settings;
	const char *own_name;
	const GError *usage_error; /* In the options; it only gets reported. */
} CommandLine;

/* Prints what there is to say, writes the reports, and returns the exit status. */
int command_run(const CommandLine *line);
