/* The places where paths meet, and which of them must be walked again. */
#pragma once

#include "analysis/prove/walk.h"

Agenda *agenda_new(void);
void agenda_free(Agenda *agenda);
void agenda_reset(Agenda *agenda);

/* From here on, meeting points are apart from those of another `salt`. */
void agenda_set_salt(Agenda *agenda, uint64_t salt);

/* Lets the walk go on from two places, unless it has done so with this state already. */
void agenda_reach(Walk *walk, State *state, Point input, Point output);
/* The same for every target of a group, now and whenever it gets more. */
void agenda_reach_group(Walk *walk, State *state, guint group);
void agenda_revisit_group(Walk *walk, guint group);

/* False when nothing is waiting. */
bool agenda_take(Walk *walk, State *state, Point points[SIDE_COUNT]);
