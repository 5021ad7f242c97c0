/* The inputs' facts in the form that the report has. */
#pragma once

#include "facts/inputs.h"
#include "support/json.h"

json_t *facts_json(const Inputs *inputs);
