/* The part of the unwind mend that writes exception tables. */
#pragma once

#include "analysis/code/pairing.h"
#include "analysis/mend/output.h"

/*
 * Loads a new table for each entry that the corrections name, and makes `entries`, which are
 * NewEntry by address, lead to them. `programs` then owns what was added. Returns their number.
 */
unsigned exception_tables_mend(const Mender *mender, const Pairing *pairing, GArray *entries,
			       GPtrArray *programs);
