/* Sends an outcome to the terminal and to the files that the options name. */
#pragma once

#include "job/outcome.h"

/* Fills in `%o`. `command` may be NULL. */
char *outputs_expand(const Command *command, const char *pattern);

/*
 * Before any work: refuses a report that has no folder, or that would overwrite an input. Without a
 * command, any of the words may be one.
 */
bool outputs_check(const Settings *settings, const Command *command, const Strings *words,
		   GError **error);

/* The bundle, which must be written while the inputs are as they were. */
bool outputs_write_bundle(const Outcome *outcome, GError **error);

void outputs_print(const Outcome *outcome);
bool outputs_write_reports(const Outcome *outcome, GError **error);
