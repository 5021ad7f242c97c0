/* The phrases that all the reports for people share. */
#pragma once

#include "job/outcome.h"

/* "crash (SIGSEGV) after the passes, while emitting code and debug info" */
char *wording_failure(const Failure *failure);
/* "crash (SIGSEGV)" */
char *wording_failure_briefly(const Failure *failure);
/* "-update-debug-sections together with -inline-all" */
char *wording_flags(const Fault *fault);
/* The same, then "; in function mix" and the like. */
char *wording_cause(const Fault *fault);
char *wording_repair(const Repair *repair);
/* What was mended, in the inputs and in the output; NULL if nothing. */
char *wording_mends(const Repair *repair);
/* "keeps 99.9% of BOLT's gain"; NULL for NAN. */
char *wording_gain_kept(double gain_kept);
/* NULL when nothing was timed. */
char *wording_speedup(const Speedup *speedup);
char *wording_cost(const Outcome *outcome);
/* "llvm-bolt 19.1.7" */
char *wording_tool(const Outcome *outcome);

/* The functions that the fault was seen to need. */
Strings *fault_blamed_functions(const Fault *fault, bool with_partners);
/* "gives up -a and -b". */
char *wording_demands(const Strings *lost);
