/* Code that counts distances in itself, and data among the code: both must lie as they did. */
#pragma once

#include "analysis/prove/walk.h"

/* For a label in the input's island. */
void layout_compare_island(Walk *walk, Match label, const Span *island, bool is_added_to);

/* For a label from which another address is computed. */
void layout_require_rigid(Walk *walk, Match label);
/* Each instruction is at its old distance from the start, and jumps as far as it did. */
void layout_check_rigid(Walk *walk);
