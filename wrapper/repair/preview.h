/*
 * Where a crash hides defects that a known fault foretells, a run without the slow, late passes
 * shows them. The full run then needs to be made only once.
 */
#pragma once

#include "diagnose/diagnosis.h"

/* For a plan that has yet to run. NULL when a preview would not pay. */
const Trial *preview_trial(const Diagnosis *diagnosis, const Plan *plan);

/* The plan that skips the functions which a preview's defects name. */
Plan *preview_likely_repair(const Trial *preview, const Plan *plan);
