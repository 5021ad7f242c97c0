/* Errors by which BOLT turns down what the user asked for, and which no repair may get round. */
#pragma once

#include "bolt/command.h"
#include "bolt/failure.h"

typedef struct {
	const char *flag;    /* That must be set. */
	const char *message; /* Part of an error line. */
	const char *reason;  /* NULL when BOLT's words are enough. */
} Refusal;

/* NULL when the failure is not a known refusal of these arguments. */
const Refusal *refusal_in(const Failure *failure, const Arguments *arguments);
