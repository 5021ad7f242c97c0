/* Finds the flags that a fault needs. Each step sets `flags` and `minimal`, or `flaky`. */
#pragma once

#include "diagnose/diagnosis.h"

/* Just far enough for a repair: the fault needs the last of the flags. */
void flag_cause_narrow(Diagnosis *diagnosis, Fault *fault);

/* Sees the failure once more with those flags alone. */
void flag_cause_confirm(Diagnosis *diagnosis, Fault *fault);

/* Goes on to a minimal set, and confirms that. */
void flag_cause_sharpen(Diagnosis *diagnosis, Fault *fault);
