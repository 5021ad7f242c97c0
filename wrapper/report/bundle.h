/* A reproducer of the first fault, for an upstream bug report. */
#pragma once

#include "job/outcome.h"

/* Writes a .tar.gz, or nothing. The outcome must have a fault. */
bool bundle_write(const Outcome *outcome, const char *path, GError **error);
