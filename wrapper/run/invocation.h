/* The command line and the private folder with which a trial is run. */
#pragma once

#include "mend/note.h"
#include "run/log_tap.h"
#include "run/side_files.h"
#include "run/trial.h"

/* What the runner knows of a trial. */
typedef struct {
	const char *binary, *profile; /* The user's files, or mended copies. Each may be NULL. */
	const DwoPlaces *dwo_places;
	bool launched;
} Setup;

typedef struct {
	char *folder;
	char *side_folder;
	char *output;		   /* NULL when BOLT gets the user's `-o` as it is. */
	const char *dwo_folder;	   /* That BOLT is given, or NULL. */
	char *scratch, *saved_map; /* For edits of that. */
	bool keeps_symbols; /* For the proof, though the user has asked for -remove-symtab. */
	const char *program;
	Strings *argv;
	char **environment;
	bool shows_emission;
	bool leaves_dwo_in_place;
	LogTap *log_tap;		       /* NULL unless a real run has a -log-file... */
	const char *log_file;		       /* ...which is this. */
	Strings *private_paths, *public_paths; /* What BOLT gets, and what the user called it. */
	NoteMend note;
} Invocation;

Invocation *invocation_new(const Session *session, const Trial *trial, const Setup *setup,
			   GError **error);
void invocation_free(Invocation *invocation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Invocation, invocation_free)
