/* Takes out of a reproducer's inputs all that its fault does not need. */
#pragma once

#include "reduce/reproducer.h"

/* Leaves the inputs whole when no code or data can go. */
void reproducer_reduce(Reproducer *reproducer, const Diagnosis *diagnosis, const Fault *fault);
