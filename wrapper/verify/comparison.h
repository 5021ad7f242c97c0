/* The verifying child's side of verifier.h. Private to verify/. */
#pragma once

#include "verify/check.h"

/* Runs every check but those whose row has a bit in `left_out`. */
Verification *comparison_run(const VerifyRequest *request, unsigned left_out, GError **error);

/* From the note of a child that died: what it was checking. */
const Check *comparison_last_check(const char *note, Side *side);

/* For check_code(). Takes the proofs, which may be NULL. */
void comparison_share_proofs(const Comparison *comparison, Proof *proofs);
