/* The outcome as docs/report.schema.json describes it. */
#pragma once

#include "job/outcome.h"

#define REPORT_SCHEMA 1

char *json_report(const Outcome *outcome);
