/* A subject's facts in the form that the report has. */
#pragma once

#include "inspect/subject.h"
#include "support/json.h"

json_t *facts_json(const Subject *subject);
