/* What follows for certain from the input, before BOLT has run. */
#pragma once

#include "plan/plan.h"
#include "run/session.h"

typedef struct {
	Plan *plan;	/* The user's command, on mended copies where BOLT is sure to go wrong. */
	char *obstacle; /* Why no output could be proved, unless that is accepted; or NULL. */
} Preflight;

/* Failures are prevented only by a drop-in that writes no bundle. Fails only when the system does.
 */
bool preflight_run(const Session *session, Preflight *preflight, GError **error);
void preflight_clear(Preflight *preflight);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Preflight, preflight_clear)
