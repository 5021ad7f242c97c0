/* Runs the user's --guard-test. It gets a copy, so that it cannot change what is published. */
#pragma once

#include "trial/rig.h"

/* Where the copy stands. Some programs need their own name, and some their own folder. */
typedef enum { PLACE_AS_OUTPUT, PLACE_AS_INPUT, PLACE_BESIDE_OUTPUT, PLACE_COUNT } Placement;

typedef struct {
	bool calibrated;
	Placement placement;
	double limit_seconds;
} Tester;

/* Runs the test on the input, once, to learn its time and a placement. Fails if the test does. */
bool tester_calibrate(Tester *tester, Rig *rig, GError **error);

typedef struct {
	char *folder, *copy;
	char *argv[4];
	ChildSpec spec;
} TestRun;

/* Only one may exist at a time: users' tests are not written to run side by side. */
TestRun *test_run_new(const Tester *tester, Rig *rig, const char *binary, GError **error);
void test_run_free(TestRun *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TestRun, test_run_free)

/* NULL when it passed. */
Failure *test_failure(const ChildExit *exit);
