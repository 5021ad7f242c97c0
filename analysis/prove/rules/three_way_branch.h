/*
 * For -three-way-branch, which asks the questions about one comparison in another order. Both sides
 * must have the same flags. Each setting that those can have is then followed through both chains.
 */
#pragma once

#include "analysis/prove/event.h"

/* For two branches. False, with nothing done, when the rule is not needed or does not apply. */
bool three_way_branch_follow(Pair *pair);
