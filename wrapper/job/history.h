/* The last repair of a command line that took a search, on whatever inputs. */
#pragma once

#include "diagnose/diagnosis.h"
#include "schedule/cache.h"

typedef struct {
	Plan *plan;
	Strings *flags; /* That were blamed. */
	bool plain;
} History;

/* NULL when there is none. Also reads what earlier releases wrote. */
History *history_read(Cache *cache, const Session *session);
void history_free(History *history);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(History, history_free)

void history_write(Cache *cache, const Trial *verified, const GPtrArray *faults);
