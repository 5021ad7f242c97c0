/* The stack of a thread that is stopped under ptrace. */
#pragma once

#include <sys/types.h>

#include "process/child.h"

/* Frames have no names: in stripped code libunwind would give the nearest wrong one. */
void unwind_thread(pid_t thread, Stack *stack);
