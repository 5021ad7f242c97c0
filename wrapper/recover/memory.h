/* How a search uses the cache. */
#pragma once

#include "recover/rescue.h"

/* Before the first run: lets the journal answer, and starts the repair that it ended in. */
void memory_resume(Inquiry *inquiry, Cache *cache);

/* After the first run has failed: opens the journal, and takes the last build's repair as a guess.
 */
void memory_begin_search(Inquiry *inquiry, Cache *cache, const Trial *failed);

/* `repair` has been published. `is_final` says that the candidate's own output could be. */
void memory_keep(const Inquiry *inquiry, Cache *cache, const Trial *repair, const GPtrArray *faults,
		 bool is_final);

/* For a search that ended without a repair to replay. */
void memory_drop(const Inquiry *inquiry);
