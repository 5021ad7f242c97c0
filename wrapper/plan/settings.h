/* The --guard- options, parsed. Zero and NULL are the defaults. */
#pragma once

#include "analysis/verify/defect.h"
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum {
	ALLOW_DEBUG_INFO = 1 << 0,
	ALLOW_UNOPTIMIZED = 1 << 1,
	ALLOW_DEMANDS = 1 << 2,
	ALLOW_OTHER_BOLT = 1 << 3,
	ALLOW_UNPROVED = 1 << 4,
	ALLOW_FOLDED_ADDRESSES = 1 << 5,
};

typedef struct {
	const char *bolt, *test, *bench, *launcher, *cache;
	const char *report, *junit, *bundle, *baseline, *repair;
	unsigned allow;
	VerifyLevel verify;
	unsigned jobs;
	double timeout, test_timeout, budget;
	uint64_t memory;
	bool quick;
	bool blind;
	bool never_mends;
	bool never_reduces;
} Settings;

/* A report goes to standard output, so nothing else may. */
static inline bool settings_take_stdout(const Settings *settings)
{
	return g_strcmp0(settings->report, "-") == 0 || g_strcmp0(settings->junit, "-") == 0;
}

/* The bit for one word of --guard-allow, or 0. */
unsigned allow_named(const char *word);
/* The value of --guard-allow for these bits; NULL for none. */
char *allow_words(unsigned bits);
