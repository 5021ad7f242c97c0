/* Where a jump through a register leads. */
#pragma once

#include "analysis/prove/event.h"

/* Whether both sides go to the same label, or through the same entry of one table. */
bool jumps_stay_inside(Pair *pair);
void jumps_follow_inside(Pair *pair);
/* For one whose target is the same unknown on both sides. */
void jumps_follow_open(Pair *pair);

/* Gives such jumps all the labels that have escaped. Returns whether any is new. */
bool jumps_add_open_targets(Walk *walk);
/* Whether some of them may stay in the function. */
bool jumps_have_open_targets(const Walk *walk);

/* Refutes unless what could land at the input's address can at the output's. */
void jumps_check_landing(Walk *walk, Match place, const char *transfer);

/* Once all paths are followed. The entries of a table that no jump has used escape as labels. */
void jumps_check_tables(Walk *walk);
