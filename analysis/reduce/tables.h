/* The tables of symbols, relocations and names, written anew for the chunks that are left. */
#pragma once

#include "analysis/reduce/aliases.h"
#include "analysis/reduce/chunks.h"

/*
 * With chunks, each symbol that lies in none is an item too. The loader's tables of hashes and
 * versions go, since BOLT does not read them. False when something does not fit.
 */
bool tables_rewrite(const Draft *draft, const GArray *chunks, Aliases *aliases);
