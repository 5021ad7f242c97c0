/* A reproducer of the first fault, for an upstream bug report. */
#pragma once

#include "recover/result.h"

/* Writes a .tar.gz, or nothing. The result must have a fault. */
bool bundle_write(const Result *result, const char *path, GError **error);
