/* The executor that runs the real BOLT, and what its runs share. */
#pragma once

#include "process/jobserver.h"
#include "trial/executor.h"
#include "trial/invocation.h"
#include "trial/limits.h"
#include "trial/side_files.h"
#include "trial/tester.h"

/* Its fields are for run.c. */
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

Runner *runner_new(const Session *session, GError **error);
void runner_free(Runner *runner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Runner, runner_free)
