/* Finds the flags that a fault needs. Each step sets `flags` and `minimal`, or `flaky`. */
#pragma once

#include "diagnose/diagnosis.h"

/* Just far enough for a repair: the fault needs the last of the flags. */
void flag_cause_narrow(Diagnosis *diagnosis, Fault *fault);

/* Sees the failure once more with those flags alone. */
void flag_cause_confirm(Diagnosis *diagnosis, Fault *fault);

/*
 * For a fault that has its remedy already. Where runs are slow, one run that fails with a known
 * fault's flags alone is enough; the first function starts that run in a spare slot.
 */
void flag_cause_prefetch(const Diagnosis *diagnosis, Fault *fault);
void flag_cause_attribute(Diagnosis *diagnosis, Fault *fault);

/* Goes on to a minimal set, and confirms that. */
void flag_cause_sharpen(Diagnosis *diagnosis, Fault *fault);
