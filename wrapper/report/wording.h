/* The phrases that all the reports for people share. */
#pragma once

#include "recover/result.h"

/* "crash (SIGSEGV) after the passes, while emitting code and debug info" */
char *wording_failure(const Failure *failure);
/* "-update-debug-sections together with -inline-all, in function mix" */
char *wording_cause(const Fault *fault);
char *wording_repair(const Repair *repair);
char *wording_cost(const Result *result);
/* "llvm-bolt 19.1.7" */
char *wording_tool(const Result *result);

/* The functions that the fault was seen to need. */
Strings *fault_blamed_functions(const Fault *fault, bool with_partners);
