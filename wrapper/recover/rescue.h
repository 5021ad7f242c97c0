/* The policy: from a failed run to its causes, and to the verified repair that loses least. */
#pragma once

#include "recover/inquiry.h"

typedef struct {
	const Trial *trial; /* The verified candidate; NULL when there is none. */
	Fault *last_fault;  /* The others are found through `previous`. */
} Solution;

/* Uses no last resort. */
Solution rescue(Inquiry *inquiry, const Trial *failed);

/* After rescue() has failed: the repair without debug info, if that is what stood in the way. */
Solution rescue_without_debug_info(Inquiry *inquiry, const Config *own);

/*
 * The configuration in which the flags that BOLT refused are respelled; NULL when one of them has
 * no other spelling, which makes it the user's mistake.
 */
Config *rescue_respelling(Command *command, const Trial *failed);
