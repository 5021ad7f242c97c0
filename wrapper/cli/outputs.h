/* Sends a result to the terminal and to the files that the options name. */
#pragma once

#include "recover/result.h"

/* Before any work: refuses a report that has no folder, or that would overwrite an input. */
bool outputs_check(const Result *result, GError **error);

/* The bundle, which must be written while the inputs are as they were. */
bool outputs_write_bundle(const Result *result, GError **error);

bool outputs_write(const Result *result, GError **error);
