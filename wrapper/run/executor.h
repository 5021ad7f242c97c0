/* What the scheduler needs in order to run trials. Tests put a formula in BOLT's place here. */
#pragma once

#include "run/trial.h"

typedef struct Executor Executor;

struct Executor {
	/* The state moves on within poll(), to TRIAL_AWAITING_TEST or TRIAL_DONE. */
	void (*start)(Executor *executor, Trial *trial);
	/* For a trial in TRIAL_AWAITING_TEST, while no other is being tested. */
	void (*test)(Executor *executor, Trial *trial);
	/* The trial goes back to TRIAL_IDLE, in a moment. */
	void (*cancel)(Executor *executor, Trial *trial);
	/* Every trial under way goes back to TRIAL_IDLE at once. */
	void (*abandon_all)(Executor *executor);
	/* Handles what has happened, waiting a moment at most. Once it fails, it always does. */
	bool (*poll)(Executor *executor, GError **error);

	/* How many trials could run at once, and how many of `wanted` may do so now. */
	unsigned (*width)(Executor *executor);
	unsigned (*take_slots)(Executor *executor, unsigned wanted);
};
