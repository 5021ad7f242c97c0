/* Runs the user's --guard-test. It gets a copy, so that it cannot change what is published. */
#pragma once

#include "run/test_site.h"

#define TEST_OUTPUT_KEPT 4096
#define TEST_LINES_SHOWN 6

typedef struct {
	bool is_timing; /* It runs --guard-bench instead. */
	bool calibrated;
	double limit_seconds;
	TestSite site;
} Tester;

/* Fails for a test that could not judge an output, or would never end. Runs nothing. */
bool test_is_usable(const char *test, GError **error);

/* Runs the test on the input, once, to learn its time and a placement. Fails if the test does. */
bool tester_calibrate(Tester *tester, const Session *session, GError **error);

/* Whether a test or a benchmark has started this boltguard. */
bool tester_is_above(void);

/* For a tester that `is_timing`. Each fails if the command does. The first runs it on the input. */
bool tester_prepare_timing(Tester *tester, const Session *session, GError **error);
bool tester_time(Tester *tester, const Session *session, const char *binary, double *seconds,
		 GError **error);

typedef struct {
	char *folder, *copy_folder, *copy;
	char *argv[4];
	ChildSpec spec;
	GString *output; /* For the caller to fill. */
} TestRun;

/* Only one may exist at a time: users' tests are not written to run side by side. */
TestRun *test_run_new(Tester *tester, const Session *session, const char *binary, GError **error);
void test_run_free(TestRun *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TestRun, test_run_free)

/* NULL when it passed. */
Failure *test_failure(const ChildExit *exit, const char *output);
