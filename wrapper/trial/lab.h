/*
 * Turns requests into results. A search waits for one trial at a time, so its course depends on
 * verdicts alone; spare job slots run the trials that it is likely to wait for next.
 */
#pragma once

#include "process/jobserver.h"
#include "trial/cache.h"
#include "trial/runner.h"

typedef struct {
	void (*on_trial)(void *context, const Trial *trial, const Command *command,
			 unsigned number);
	void *context;
} Observer;

typedef struct {
	Rig rig;
	Tester tester;
	Jobserver *jobserver;
	Records *journal; /* Borrowed; NULL when there is none. */
	Observer observer;

	unsigned cores;
	uint64_t free_memory;

	GHashTable *trials; /* By key. */
	GPtrArray *active, *prefetched;
	unsigned runs; /* Of BOLT, cancelled ones included. */
	unsigned finished;
	unsigned asked;	   /* Distinct trials waited for: the same on every run. */
	unsigned replayed; /* Of those, answered by the journal. */
	double deadline;   /* Of the budget; 0 is none. */
	bool cut_short;	   /* By the budget or the limit on trials. */
	bool no_guesses;   /* Run only what is waited for, and what is already under way. */
} Lab;

Lab *lab_new(const Settings *settings, Command *command, Program *bolt, bool publishes,
	     GError **error);
void lab_free(Lab *lab);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lab, lab_free)

/* The one Trial for a request. The journal may have finished it already; nothing is started. */
Trial *lab_trial(Lab *lab, Request request);

/*
 * Runs the trial to TRIAL_DONE, unless the lab has stopped. `likely` may be NULL; trials that are
 * neither in it nor prefetched are cancelled.
 */
const Trial *lab_await(Lab *lab, Trial *trial, const GPtrArray *likely);

static inline const Trial *lab_run(Lab *lab, Request request)
{
	return lab_await(lab, lab_trial(lab, request), NULL);
}

/* Queues a trial for spare slots until it is done or withdrawn. */
void lab_prefetch(Lab *lab, Trial *trial);
void lab_withdraw(Lab *lab, Trial *trial);
/* Ends every trial that is under way or queued. */
void lab_end_guesses(Lab *lab);

/* Starts a new trial at once and ignores the journal, for the sake of its output. */
const Trial *lab_start_afresh(Lab *lab, Request request);

/* How many trials can run at once. */
unsigned lab_width(Lab *lab);

bool lab_has_stopped(const Lab *lab);
void lab_record(const Lab *lab, const Trial *trial);

/* Forgets every result, to search again from nothing. */
void lab_forget(Lab *lab);
