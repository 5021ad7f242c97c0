/* Flags that BOLT refuses because they are another version's. */
#pragma once

#include "run/trial.h"

/* One change for each; NULL when one of them has no other spelling, which is the user's mistake. */
Changes *respellings_for(const Trial *refused);

/* The changes that the user's command needs in order to run on another version. */
Changes *respellings_for_version(const Command *command, unsigned version);
