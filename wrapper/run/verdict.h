/* What the checks found, as failures of a run. */
#pragma once

#include "analysis/verify/defect.h"
#include "bolt/failure.h"

/* The first fault, or NULL. One of the sought kind comes first; `sought` may be NULL. */
Failure *verification_failure(const Verification *verification, const Failure *sought);
/* One Failure for each kind of fault. */
GPtrArray *verification_failures(const Verification *verification);
