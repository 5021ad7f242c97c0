/* Errors that a mend of the output has cured. They need no remedy, but reports name their cause. */
#pragma once

#include "diagnose/diagnosis.h"

/* Starts, in spare slots, the runs that will tell the cause of each that this trial shows. */
void mended_faults_prefetch(Diagnosis *diagnosis, const Trial *trial, Fault *previous);

/* Adds those of a verified trial to a list. The second runs BOLT to find their flags. */
void mended_faults_list(Diagnosis *diagnosis, const Trial *verified, GPtrArray *faults);
void mended_faults_attribute(Diagnosis *diagnosis, const Trial *verified, GPtrArray *faults);
