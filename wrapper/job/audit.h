/* What `check` points out about a plan that passes: needless skips, and what `strip` breaks. */
#pragma once

#include "diagnose/diagnosis.h"
#include "job/outcome.h"

void audit_run(const Diagnosis *diagnosis, const Trial *passed, Outcome *outcome);
