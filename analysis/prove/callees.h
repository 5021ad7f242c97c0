/* What a call of the input can do, by the callee's code. */
#pragma once

#include "analysis/prove/summary.h"

/* Any thread may use it. */
typedef struct Callees Callees;

Callees *callees_new(const Image *image, const ExceptionTables *tables);
void callees_free(Callees *callees);

/* Of address 0, and where there is no code to read: what the standard convention allows. */
const Callee *callees_at(Callees *callees, uint64_t address);
/* Far cheaper, but `reads`, `clobbers`, the arguments and the alignment leave out what it calls. */
const Callee *callees_alone_at(Callees *callees, uint64_t address);
/* Of the indirect call at an address. */
const Callee *callees_of_indirect(const Callees *callees, uint64_t call);
