/* Other ways to say a flag: for another version of BOLT, or more weakly. */
#pragma once

#include "bolt/command.h"

/* NULL unless some version of BOLT takes the flag and some other does not. */
const Respelling *spelling_for(const Argument *argument);

bool spelling_is_refused_by(const Respelling *respelling, unsigned version);

/* Whether BOLT's complaints about its command line name this argument. */
bool spelling_is_named_in(const Argument *argument, const char *complaint);

/* The next weaker setting that this version has, or NULL. */
const char *spelling_weaker(const Argument *argument, unsigned version);

/* Whether the argument is `name`, or `name=value`. */
bool spelling_matches(const Argument *argument, const char *pattern);
