/*
 * What is remembered between runs. A journal holds the verdicts of trials on exactly these inputs,
 * so a search that is run again repeats its steps without running them. A history holds the last
 * repair of this command line on any inputs.
 */
#pragma once

#include "trial/records.h"
#include "trial/session.h"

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

/* 32 hex digits for a list of strings. */
char *cache_digest(const Strings *parts);

/* Without the names of the main files and of side outputs: some builds choose them at random. */
Strings *cache_argument_texts(const Command *command, const Arguments *arguments);
