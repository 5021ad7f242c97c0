/*
 * Labels that a function's own proof does not know of, since only other code names them: the target
 * of a goto out of a nested function, or of a jump in assembly.
 */
#pragma once

#include "analysis/verify/check.h"

typedef struct {
	Match place;
	uint64_t user; /* The instruction of the input that names it. */
} OutsideLabel;

/* Whether `user` names the inside of a rewritten function that it is no part of. */
bool is_outside_label(const Pairing *pairing, uint64_t user, uint64_t target);

/* Proves their functions again, with each label as a way in. */
void prove_outside_labels(Comparison *comparison, GArray *labels);
