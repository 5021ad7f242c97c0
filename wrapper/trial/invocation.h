/* The command line and the private folder with which a trial is run. */
#pragma once

#include "trial/rig.h"
#include "trial/trial.h"

typedef struct {
	char *folder;
	char *side_folder;
	char *output; /* NULL when BOLT gets the user's `-o` as it is. */
	const char *program;
	Strings *argv;
	char **environment;
	/* What .note.bolt_info will record, and what it should: the name, then the arguments. */
	char *recorded[2], *wanted[2];
} Invocation;

Invocation *invocation_new(Rig *rig, const Trial *trial, GError **error);
void invocation_free(Invocation *invocation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Invocation, invocation_free)

/*
 * Puts the launcher in front. The far side reports BOLT's status in the log, so a status of the
 * launcher's own is never taken for it. `timeout` is enforced there too, without time in a queue.
 */
bool invocation_launch(Invocation *invocation, const Strings *launcher, double timeout,
		       GError **error);

#define LAUNCHED_TIMEOUT_STATUS 124
