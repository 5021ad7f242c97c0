/* What a function of the input does to its caller's registers and stack. */
#pragma once

#include <glib.h>

#include "analysis/arch/machine.h"

enum { UNKNOWN_ARGUMENTS = -1 };

typedef enum {
	THROWS_NEVER,
	THROWS_SELDOM /* C, in another file. */,
	THROWS_MAYBE,
	THROWS_ON_SOME_PATH
} Throwing;

typedef struct {
	RegisterSet reads;	/* What it, or what it calls, may depend on. */
	RegisterSet uses;	/* What its own code computes with. */
	RegisterSet updates;	/* Saved ones that it computes with before it has set them. */
	RegisterSet clobbers;	/* May be changed when it returns, */
	RegisterSet passes;	/* and may be as they were. */
	int64_t argument_bytes; /* Of the caller's stack that it may read, or UNKNOWN_ARGUMENTS. */
	const char *name;	/* NULL when it has none. */

	Throwing throwing;
	bool throws_itself;
	bool is_known; /* Its code was read. */
	bool writes_arguments, needs_alignment;
	bool may_return, returns_twice;
	bool has_return;	  /* An instruction of that kind, which one like longjmp lacks. */
	bool sees_return_address; /* In the stack, and other than by returning. */
	bool is_balanced;	  /* It returns with the stack as it found it. */
	bool is_leaf;
	bool uses_early; /* The caller's value of a saved register: on all paths, or on one with no
			    call. */
} Callee;

typedef struct {
	uint64_t target; /* 0 when it is unknown. */
	bool is_tail_call;
	bool stops_exceptions; /* It has a handler, or they end the program there. */
	bool is_last;	       /* Nothing of the function follows it. */
	RegisterSet saves;     /* The caller's values in the frame, */
	int32_t first_save;    /* and the lowest of their places. */
	int32_t stack; /* The stack pointer, from the caller's arguments; or UNKNOWN_OFFSET. */
} Call;

typedef struct {
	Callee callee;
	GArray *calls;
	RegisterSet exposed;  /* May still be the caller's at one of those calls. */
	RegisterSet restored; /* Come back from its frame, whatever those calls do. */
	/* A compiler made it, and it saves registers as the convention asks: so it answers for its
	 * callees. */
	bool is_conventional;
} Summary;
