/*
 * What is remembered between runs. A journal holds the verdicts of trials on exactly these inputs,
 * so a search that is run again repeats its steps without running them. A history holds the last
 * repair of this command line on any inputs.
 */
#pragma once

#include "run/session.h"
#include "schedule/records.h"

typedef struct Cache Cache;

/* NULL when it is off or has no home. Creates nothing yet. `mode` keeps commands apart. */
Cache *cache_new(const Session *session, const char *mode);
/* Evicts the oldest entries when the cache has outgrown its limit. */
void cache_free(Cache *cache);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cache, cache_free)

/* Whether this command line has failed before. Healthy builds need not hash their inputs. */
bool cache_knows_command(const Cache *cache);

/* Both create the cache's folder. The first call for the journal hashes the inputs. */
Records *cache_journal(Cache *cache);
Records *cache_history(Cache *cache);
