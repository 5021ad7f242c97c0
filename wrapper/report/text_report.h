/* The outcome as a person reads it in a terminal or a build log. */
#pragma once

#include "job/outcome.h"

/* Empty for a drop-in that has nothing to add to what BOLT printed. */
char *text_report(const Outcome *outcome);
