/* Takes one trial through its steps: BOLT, verification, the user's test. */
#pragma once

#include "trial/tester.h"
#include "trial/trial.h"

typedef struct Runner Runner;

/* The state moves on from within supervisor_poll(), to TRIAL_AWAITING_TEST or TRIAL_DONE. */
void runner_start(Rig *rig, Trial *trial);

/* For a trial in TRIAL_AWAITING_TEST. */
void runner_test(Trial *trial, const Tester *tester);

/* The trial goes back to TRIAL_IDLE, in a moment. */
void runner_cancel(Trial *trial);

/* For when the supervisor is gone. */
void runner_abandon(Trial *trial);
