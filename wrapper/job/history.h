/* The last repair of a command line, on whatever inputs. */
#pragma once

#include "diagnose/diagnosis.h"
#include "repair/repair.h"
#include "trial/cache.h"

typedef struct {
	Plan *plan;
	Strings *flags; /* That were blamed. */
	bool plain;

	/* Of the search that found it. No faults when that says nothing about this build. */
	GPtrArray *faults;
	unsigned processed;
	double gain_kept;
} History;

/* NULL when there is none. Also reads what release 0.1.0 wrote. */
History *history_read(Cache *cache, const Session *session);
void history_free(History *history);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(History, history_free)

void history_write(Cache *cache, const Diagnosis *diagnosis, const Trial *verified,
		   const GPtrArray *faults, double gain_kept);

/* Whether only the profile's counts differ from then, and the command fails as it did. */
bool history_fits(const History *history, const Facts *facts, const Failure *failure);
/* Whether the plan, run again, keeps about as much as it did. */
bool history_holds_up(const History *history, const Repair *repair);
