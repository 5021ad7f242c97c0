/* Takes one trial through its steps: BOLT, verification, the user's test. */
#pragma once

#include "trial/runner.h"

/* It is among the runner's `runs` while it is under way. */
typedef struct Run Run;

void run_start(Runner *runner, Trial *trial);
void run_test(Run *run);
void run_cancel(Run *run);
/* For a run that has no child. Takes the error, which may be NULL. */
void run_give_up(Run *run, GError *error);
