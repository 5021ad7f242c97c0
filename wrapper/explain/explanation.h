/* What a pasted log says about a failure. */
#pragma once

#include "explain/suspects.h"

#define EXPLAINED_LOG_LIMIT (256 << 20)

/* What the log does not show is NULL, or an empty list. */
typedef struct {
	char *tool, *version;
	Strings *words; /* The command, with the program. */
	Command *command;
	Failure *failure;
	bool is_quoted; /* Only a title or a sentence has the error. */
	Strings *errors, *functions;
	unsigned harmless_errors;
	Strings *other_failures; /* Of later runs. */
	char *place;		 /* The stage, as a phrase. */
	const Part *part;	 /* That the stack shows. */
	Strings *flags;		 /* That act there: the command's, or all if that is not known. */
	char *node;
	GPtrArray *suspects; /* Likeliest first. */
	Help help;
	char *helping_command; /* NULL for HELP_NONE. */
} Explanation;

/* Of several runs in one log, the first that fails is explained. */
Explanation *explanation_read(const char *text, size_t size);
void explanation_free(Explanation *explanation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Explanation, explanation_free)
