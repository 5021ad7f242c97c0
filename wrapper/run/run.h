/* Takes one trial through its steps: BOLT, verification, the user's test. */
#pragma once

#include "process/jobserver.h"
#include "run/executor.h"
#include "run/invocation.h"
#include "run/limits.h"
#include "run/side_files.h"
#include "run/tester.h"

/* What all runs share. */
typedef struct {
	Executor executor;
	const Session *session;
	DwoPlaces dwo_places;
	Tester tester;
	bool test_has_failed;
	Strings *launcher; /* NULL when trials run here. */
	GHashTable *runs;  /* Trial -> Run. */
	GError *error;	   /* Once this is set, nothing more is started. */

	Jobserver *jobserver;
	unsigned cores;
	uint64_t free_memory;
	Usage usage;
} Runner;

/* It is among the runner's `runs` while it is under way. */
typedef struct Run Run;

void run_start(Runner *runner, Trial *trial);
void run_test(Run *run);
void run_cancel(Run *run);
/* For a run that has no child. Takes the error, which may be NULL. */
void run_give_up(Run *run, GError *error);
