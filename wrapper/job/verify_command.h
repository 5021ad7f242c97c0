/* `boltguard verify`: compares a binary with what BOLT made of it. */
#pragma once

#include "job/outcome.h"

/* `words` are the two paths. Fails when the two cannot be compared. */
Outcome *verify_command_run(const Task *task, const Strings *words, GError **error);
