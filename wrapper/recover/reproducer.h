/* What someone who files a bug report wants beyond the cause. */
#pragma once

#include "recover/inquiry.h"
#include "recover/result.h"

/* Sets the fault's `shortest`: its cause, less any function selection or profile it can spare. */
void reproducer_shorten(const Inquiry *inquiry, Fault *fault);

/* Sets the result's `bundled` and `cut_profile`. */
void reproducer_prepare_bundle(const Inquiry *inquiry, Fault *fault, Result *result);

/* Runs the user's command with each other installed BOLT. */
void reproducer_try_other_bolts(const Inquiry *inquiry, const Config *own, Result *result);
