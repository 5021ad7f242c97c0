/* What all the trials of one command share. */
#pragma once

#include "trial/config.h"
#include "trial/destination.h"
#include "trial/settings.h"
#include "trial/workspace.h"

typedef struct {
	const Settings *settings;
	Command *command;
	Program *bolt;
	Supervisor *supervisor;
	Destination destination;
	Workspace *workspace;
	Facts *facts; /* NULL until rig_inspect(). */
	char *mended[MEND_COUNT];
	bool writes_binary;
	Strings *launcher; /* NULL when trials run here. */

	double longest_seconds;
	uint64_t peak_bytes;
	GError *error; /* Once this is set, nothing more is started. */
} Rig;

/* Without `publishes`, the folder of `-o` need not be writable. */
bool rig_init(Rig *rig, const Settings *settings, Command *command, Program *bolt, bool publishes,
	      GError **error);
void rig_clear(Rig *rig);

/* Keeps the first error. */
void rig_fail(Rig *rig, GError *error);

bool rig_inspect(Rig *rig);

/* Writes the private copy, once. False without an error when the input cannot be mended. */
bool rig_mend(Rig *rig, Mend mend);

/* Writes a profile that has only the records of these functions. */
char *rig_cut_profile(Rig *rig, const Strings *functions);

/* The input and the profile that a configuration reads. */
const char *rig_input(const Rig *rig, const Config *config);
const char *rig_profile(const Rig *rig, const Config *config);
