/* BOLT records its command line in the output. A private run's is put back to the user's. */
#pragma once

#include "bolt/program.h"

typedef struct {
	char *program, *arguments;
} NotedCommand;

typedef struct {
	const char *output;
	const char *private_folder;
	NotedCommand recorded, wanted;
	const Program *bolt;
} NoteMend;

/* In a child. Fails only when the system does. An output without the note is left alone. */
bool note_restore(const NoteMend *mend, GError **error);
