/* The command line and the private folder with which a trial is run. */
#pragma once

#include "mend/note.h"
#include "trial/trial.h"

/* The user's files, or mended copies. Each may be NULL. */
typedef struct {
	const char *binary, *profile;
} InputPaths;

typedef struct {
	char *folder;
	char *side_folder;
	char *output; /* NULL when BOLT gets the user's `-o` as it is. */
	const char *program;
	Strings *argv;
	char **environment;
	bool shows_emission;
	NoteMend note;
} Invocation;

Invocation *invocation_new(const Session *session, const Trial *trial, InputPaths inputs,
			   bool launched, GError **error);
void invocation_free(Invocation *invocation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Invocation, invocation_free)
