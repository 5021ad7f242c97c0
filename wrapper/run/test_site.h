/* Where the user's test finds its copy of a binary, and its TMPDIR. */
#pragma once

#include "run/session.h"

/* Where the copy stands. Some programs need their own name, and some their own folder. */
typedef enum {
	PLACE_AS_OUTPUT,
	PLACE_AS_INPUT,
	PLACE_BESIDE_OUTPUT,
	PLACE_BESIDE_INPUT,
	PLACE_COUNT
} Placement;

typedef struct {
	Placement placement;
	/* Each is NULL where the session's workspace has to do. */
	Workspace *temporary; /* Its path is short. */
	Workspace *stage;     /* Holds the copy, or stands beside it. */
} TestSite;

/* False when the placement cannot be had, or comes to the same as an earlier one. */
bool test_site_move(TestSite *site, const Session *session, Placement placement);
void test_site_clear(TestSite *site);

/* A new, empty TMPDIR. */
char *test_site_temporary(TestSite *site, const Session *session, GError **error);
/* The path for a copy. `folder` receives one that was made for it alone, if any. */
char *test_site_copy_path(const TestSite *site, const Session *session, char **folder,
			  GError **error);

/* False under a noexec mount. */
bool folder_lets_programs_run(const char *folder);
