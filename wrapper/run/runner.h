/* The executor that runs the real BOLT, and what its runs share. */
#pragma once

#include "run/run.h"

Runner *runner_new(const Session *session, GError **error);
void runner_free(Runner *runner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Runner, runner_free)
