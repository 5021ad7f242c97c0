/* Times the user's --guard-bench on the input and on the published output. */
#pragma once

#include "job/outcome.h"

/* After publishing, so that whatever goes wrong is only a warning. */
void bench_run(Outcome *outcome);

/* From the seconds of each round; it sorts them. There must be six rounds or more. */
Speedup bench_summarize(double *input, double *output, unsigned rounds);
