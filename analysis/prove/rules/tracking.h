/*
 * BOLT drops notrack. That is harmless if the program never runs with indirect branches tracked, as
 * its property note or its loader tells; or if every target has a landing.
 */
#pragma once

#include "analysis/prove/event.h"

/* For two indirect transfers. `targets` has a Match for each, or is NULL when they are unknown. */
bool tracking_check(Pair *pair, const GArray *targets);
