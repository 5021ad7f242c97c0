/* The result as docs/report.schema.json describes it. */
#pragma once

#include "recover/result.h"

#define REPORT_SCHEMA 1

char *json_report(const Result *result);
