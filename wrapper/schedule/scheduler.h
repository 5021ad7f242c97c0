/*
 * Turns requests into results. A search waits for one trial at a time, so its course depends on
 * verdicts alone; spare job slots run the trials that it is likely to wait for next.
 */
#pragma once

#include "run/executor.h"
#include "schedule/records.h"

typedef struct Scheduler Scheduler;

typedef struct {
	void (*on_trial)(void *context, const Trial *trial, unsigned number);
	void *context;
} TrialObserver;

typedef struct {
	unsigned runs;	   /* Started, cancelled ones included. */
	unsigned asked;	   /* Distinct trials waited for, less repeats: the same on every run. */
	unsigned replayed; /* Answered by the journal. */
	bool cut_short;	   /* By the deadline or by the limit on runs. */
	bool out_of_time;
} Tally;

Scheduler *scheduler_new(const Session *session, Executor *executor, TrialObserver observer);
void scheduler_free(Scheduler *scheduler);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scheduler, scheduler_free)

/* Verdicts are taken from it and added to it, also those that are known already. Borrowed. */
void scheduler_use_journal(Scheduler *scheduler, Records *journal);

/* Real runs are exempt from both. A deadline of 0 is none. */
void scheduler_set_deadline(Scheduler *scheduler, double deadline);
void scheduler_allow_runs(Scheduler *scheduler, unsigned runs);
unsigned scheduler_runs_left(const Scheduler *scheduler);

/* The one Trial for a request. Nothing is started. */
const Trial *scheduler_trial(Scheduler *scheduler, Request request);

/*
 * Returns the trial in TRIAL_DONE; or, past a limit or an error, one that is not judged. `likely`
 * may be NULL; trials that are neither in it nor prefetched are cancelled.
 */
const Trial *scheduler_await(Scheduler *scheduler, const Trial *trial, const GPtrArray *likely);

static inline const Trial *scheduler_run(Scheduler *scheduler, Request request)
{
	return scheduler_await(scheduler, scheduler_trial(scheduler, request), NULL);
}

/* Starts a trial that is waited for later. */
void scheduler_begin(Scheduler *scheduler, const Trial *trial);
/* Lets both run until one is done. `guess` stays queued, and neither counts as waited for. */
void scheduler_watch(Scheduler *scheduler, const Trial *trial, const Trial *guess);
/* Queues a trial for spare slots until it is done or withdrawn. */
void scheduler_prefetch(Scheduler *scheduler, const Trial *trial);
void scheduler_withdraw(Scheduler *scheduler, const Trial *trial);
/* Ends every trial that is under way or queued. */
void scheduler_end_guesses(Scheduler *scheduler);

/* How many trials can run at once. */
unsigned scheduler_width(const Scheduler *scheduler);

Tally scheduler_tally(const Scheduler *scheduler);
/* Why nothing more can be run, or NULL. */
const GError *scheduler_error(const Scheduler *scheduler);
