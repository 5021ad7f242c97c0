/* Runs the table of checks. For a child, since a damaged file may kill it. */
#pragma once

#include "analysis/verify/check.h"

Verification *comparison_run(const VerifyRequest *request, GError **error);

/* From the note of a child that died: what it was checking. */
const Check *comparison_last_check(const char *note, Side *side);

/* For check_code(). Takes the proofs, which may be NULL. */
void comparison_share_proofs(const Comparison *comparison, Proof *proofs);
