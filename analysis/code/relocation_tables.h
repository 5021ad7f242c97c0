/* The loader's relocations as they should be: the input's, in their tables and their order. */
#pragma once

#include "analysis/code/correction.h"
#include "analysis/code/moves.h"

/* The Corrections that make the output's so. NULL when that is not known for all of them. */
GArray *relocation_tables_restore(const Moves *moves);
