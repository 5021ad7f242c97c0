/* LLVM's stack dumps, and what identifies a crash in a stack. */
#pragma once

#include "process/child.h"
#include "support/text.h"

/* Adds the frame on a line of a dump, in any of its three formats. False for other lines. */
bool stack_add_dumped(Stack *stack, const char *line);

/* Removes the signal handler's frames, so that a dump starts where a traced stack does. */
void stack_drop_handler(Stack *stack);

/*
 * The top frames outside the C and C++ runtimes, each as the last three hex digits of its module
 * offset. Those are all that every kind of dump keeps under address randomisation.
 */
char *stack_fingerprint(const Stack *stack);

/*
 * The callers must be equal and the top frames close: a release build runs on past a broken
 * invariant, and stops a few instructions sooner or later.
 */
bool stack_fingerprints_match(const char *a, const char *b);

/* "module+0xOFFSET" for each frame. */
Strings *stack_describe(const Stack *stack);
