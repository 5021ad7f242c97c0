/* Shows what a search has found so far. A terminal also gets one line that counts the runs. */
#pragma once

#include "job/job.h"

JobObserver progress_observer(void);
