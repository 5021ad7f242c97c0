/*
 * The keeper is a process between boltguard and one child. It outlives boltguard by a moment and
 * inherits the child's orphans, so no descendant survives, even a SIGKILL to boltguard. It also
 * enforces the limits and, when asked, traces.
 */
#pragma once

#include <signal.h>
#include <sys/types.h>

#include "process/child.h"

#define KEEPER_CANCEL SIGTERM
#define KEEPER_HALT SIGUSR1

typedef struct {
	int out, err;
	int result; /* Receives one ChildExit. */
} KeeperPipes;

/* Call in a fresh fork of `parent`, with all signals blocked. */
_Noreturn void keeper_run(const ChildSpec *spec, KeeperPipes pipes, pid_t parent);
