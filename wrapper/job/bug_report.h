/* What someone who files a bug report wants beyond the cause. */
#pragma once

#include "diagnose/diagnosis.h"
#include "job/outcome.h"

/*
 * For `check` and `bisect`, the functions that each fault needs. For `bisect`, each fault's
 * shortest command and the verdict of every other installed BOLT. For a bundle, its reproducer.
 */
void bug_report_prepare(const Diagnosis *diagnosis, Outcome *outcome);
