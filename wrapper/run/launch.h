/* Runs a trial elsewhere, through --guard-launcher. */
#pragma once

#include "run/invocation.h"

/*
 * Puts the launcher in front. The far side reports BOLT's status in the log, so a status of the
 * launcher's own is never taken for it. `timeout` is enforced there too, without time in a queue.
 */
bool launch_wrap(Invocation *invocation, const Strings *launcher, double timeout, GError **error);

/* Turns the launcher's exit into BOLT's. False when BOLT's fate is not known. */
bool launch_unwrap_exit(const Log *log, ChildExit *exit);
