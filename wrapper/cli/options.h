/* The --guard- options. One table gives the flags, the variables, the help and the manual. */
#pragma once

#include "plan/settings.h"
#include "support/text.h"

typedef struct {
	const char *name;
	const char *value; /* Its placeholder in the help, or its choices. */
	bool (*parse)(const char *text, void *field);
	size_t offset;
	const char *meaning, *preset;
} Option;

const Option *option_table(size_t *count);

/* BOLTGUARD_NAME. */
char *option_variable(const Option *option);

/* Reads the variables, then the flags among `words`, and returns the other words. After
 * an error it goes on, so that a report can still be written. */
Strings *options_take(char **words, Settings *settings, GError **error);
