/* From a verified plan, or the lack of one, to the file that the drop-in publishes. */
#pragma once

#include "diagnose/diagnosis.h"
#include "job/outcome.h"

/* `verified` may be NULL. Sets the result, and `file` and `repair`, or `needs_allow`. */
void delivery_make(const Diagnosis *diagnosis, const Trial *verified, Outcome *outcome);

/* Sets `file` to the output of a verified plan, which may have to run once more for that. */
bool delivery_take_file(const Diagnosis *diagnosis, const Trial *verified, Outcome *outcome);

/* Whether the user allows the loss. Sets `needs_allow` and what explains it. */
bool delivery_accepts(const Loss *loss, Outcome *outcome);

/* Sets the result to an unoptimized copy of the input. */
void delivery_copy_input(const Session *session, Outcome *outcome);
