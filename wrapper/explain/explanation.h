/* What a pasted log says about a failure. */
#pragma once

#include "explain/compiler_faults.h"
#include "facts/hazard.h"

#define EXPLAINED_LOG_LIMIT (256 << 20)

/* What the log does not show is NULL. */
typedef struct {
	char *tool, *version;
	Strings *words; /* The command, with the program. */
	Command *command;
	Failure *failure;
	char *place; /* The stage, as a phrase. */
	char *function, *node;
	GPtrArray *suspects; /* Findings, likeliest first. */
	const CompilerFault *compiler_fault;
	char *next_command; /* The bisection that would settle it. */
} Explanation;

/* Of several runs in one log, the first that fails is explained. */
Explanation *explanation_read(const char *text, size_t size);
void explanation_free(Explanation *explanation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Explanation, explanation_free)
