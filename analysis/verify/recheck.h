/* Which functions a mend of the unwind rules can have changed. The others keep their proofs. */
#pragma once

#include "analysis/verify/check.h"

typedef struct Recheck Recheck;

/* NULL when all must be proved. `tables` are the mended output's. */
Recheck *recheck_new(const Comparison *comparison, const ExceptionTables *tables);
void recheck_free(Recheck *recheck);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recheck, recheck_free)

bool recheck_is_needed(const Recheck *recheck, const FunctionPair *function);
