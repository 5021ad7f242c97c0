/* Finds the passes that are on by default and that a fault needs. */
#pragma once

#include "diagnose/diagnosis.h"

/* The switches that each turn one of them off. Sets `default_passes`. */
Arguments *pass_cause_find(const Diagnosis *diagnosis, Fault *fault);

/* The flag that turns a pass off; NULL if this BOLT has none, or the pass is set already. */
const Argument *pass_switch(const Diagnosis *diagnosis, const Fault *fault,
			    const DefaultPass *pass);
