/* Tells a process that can never wake from one that waits for something. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Start with all zero. */
typedef struct {
	double since; /* When it was first seen stuck; 0 while it is not. */
	double looked_at;
	uint64_t switches; /* Of all its threads, which would grow if one woke. */
} DeadlockWatch;

/*
 * Whether every thread of the process and of its descendants has slept for a while, with no timer
 * set and on nothing but the others. Cheap enough to ask at every tick.
 */
bool deadlock_is_certain(DeadlockWatch *watch, pid_t process, double now);
