/* A bundle's report.md: an issue for LLVM's tracker. */
#pragma once

#include "job/outcome.h"

typedef struct {
	const char *command, *log, *stack, *versions;
	const Strings *whole_files; /* The inputs that were packed as they are. */
} IssueParts;

char *issue_text(const Outcome *outcome, const IssueParts *parts);
