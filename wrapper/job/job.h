/* The one engine behind the drop-in, `bisect` and `check`: run the command, and rescue it. */
#pragma once

#include "job/outcome.h"
#include "repair/rescue.h"

typedef struct {
	TrialObserver trials;
	RescueObserver rescue;
} JobObserver;

/* The repair of an earlier report. */
typedef struct {
	Changes *changes;
	bool is_unoptimized;
	double gain_kept, work_kept; /* NAN when the report has none. */
} RecordedRepair;

/* With `recorded`, which may be NULL, nothing is searched for. */
Outcome *job_run(const Task *task, const RecordedRepair *recorded, JobObserver observer);
