/* The facts of the JSON report as a short table. */
#pragma once

#include "support/json.h"

Strings *facts_table(const json_t *facts);
