/* What is fixed for all the trials of one command. */
#pragma once

#include "facts/facts.h"
#include "plan/settings.h"
#include "run/destination.h"
#include "run/stamps.h"
#include "run/workspace.h"

typedef struct {
	const Settings *settings;
	const Command *command;
	const Program *bolt;
	const Facts *facts; /* NULL for another tool, and until a run has failed. */
	double input_megabytes;
	Stamps *stamps;

	Destination destination;
	bool publishes; /* Otherwise no run is real, and `-o` is left alone. */
	bool writes_binary;
	bool mends_outputs;
	unsigned accepted_risks; /* The ALLOW_ bits by which outputs are judged. */

	Supervisor *supervisor;
	Workspace *workspace;
	GHashTable *copies;	/* For copies.c: "MEND SOURCE" -> the copy, or NULL. */
	GPtrArray *other_bolts; /* Oldest first. Empty unless a plan may use one. */
} Session;

/* Gives a command that does not publish an `-o`, whose folder then need not be writable. */
Session *session_new(const Settings *settings, Command *command, const Program *bolt,
		     bool publishes, GError **error);
void session_free(Session *session);

/* NULL when there is no such one among the `other_bolts`. */
const Program *session_other_bolt(const Session *session, const char *name);

/* Beside the output if it can be: it is renamed from there, and a launcher's machines see it. */
Workspace *session_workspace(const Settings *settings, const Destination *destination,
			     bool publishes, GError **error);

/* By the size of the input and not by a clock, so that no repair depends on timing. */
static inline bool session_runs_slowly(const Session *session)
{
	enum { SLOW_MEGABYTES = 10 };
	return session->input_megabytes >= SLOW_MEGABYTES;
}
