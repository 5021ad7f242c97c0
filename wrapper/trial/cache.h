/*
 * What is remembered between runs. A journal holds the verdicts of trials on exactly these inputs,
 * so a search that is run again repeats its steps without running them. A history holds the last
 * repair of this command line on any inputs, and only ever orders trials.
 */
#pragma once

#include "bolt/command.h"
#include "bolt/program.h"
#include "trial/records.h"
#include "trial/settings.h"

typedef struct Cache Cache;

/* NULL when the cache is off. Creates nothing yet. `mode` keeps the commands' entries apart. */
Cache *cache_new(const Settings *settings, const char *mode, const Command *command,
		 const Program *bolt);
/* Evicts the oldest entries when the cache has outgrown its limit. */
void cache_free(Cache *cache);

/* Whether this command line has failed before. Healthy builds need not hash their inputs. */
bool cache_knows_command(const Cache *cache);

/* Both create the cache's folder. The first call for the journal hashes the inputs. */
Records *cache_journal(Cache *cache);
Records *cache_history(Cache *cache);

/* 32 hex digits for a list of strings. */
char *cache_digest(const Strings *parts);
