/* Runs the user's --guard-test. It gets a copy, so that it cannot change what is published. */
#pragma once

#include "trial/session.h"

#define TEST_OUTPUT_KEPT 4096
#define TEST_LINES_SHOWN 6

/* Where the copy stands. Some programs need their own name, and some their own folder. */
typedef enum {
	PLACE_AS_OUTPUT,
	PLACE_AS_INPUT,
	PLACE_BESIDE_OUTPUT,
	PLACE_BESIDE_INPUT,
	PLACE_COUNT
} Placement;

typedef struct {
	bool calibrated;
	Placement placement;
	double limit_seconds;
	/* Each is NULL unless the session's workspace will not do. */
	Workspace *temporary; /* Its path is short. */
	Workspace *stage;     /* Holds the copy, or stands beside it. */
} Tester;

void tester_clear(Tester *tester);

/* Fails for a test that could not judge an output, or would never end. Runs nothing. */
bool test_is_usable(const char *test, GError **error);

/* Runs the test on the input, once, to learn its time and a placement. Fails if the test does. */
bool tester_calibrate(Tester *tester, const Session *session, GError **error);

typedef struct {
	char *folder, *copy_folder, *copy;
	char *argv[4];
	ChildSpec spec;
	GString *output; /* For the caller to fill. */
} TestRun;

/* Only one may exist at a time: users' tests are not written to run side by side. */
TestRun *test_run_new(const Tester *tester, const Session *session, const char *binary,
		      GError **error);
void test_run_free(TestRun *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TestRun, test_run_free)

/* NULL when it passed. */
Failure *test_failure(const ChildExit *exit, const char *output);
