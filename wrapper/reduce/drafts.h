/* The reducer's work on files. Each is done in a child, since parsers can die. */
#pragma once

#include "analysis/reduce/remains.h"
#include "analysis/reduce/step.h"
#include "run/session.h"
#include "search/search.h"

/* Files that a step wrote, in a folder of their own that goes with them. */
typedef struct {
	ReducedFiles files;
	char *folder; /* NULL for the user's. */
} Candidate;

void candidate_free(Candidate *candidate);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Candidate, candidate_free)

/* The Rank of each item, in a byte; NULL when the step does not apply. */
GByteArray *drafts_list(const Session *session, StepRequest request);
/* NULL when it cannot be written. */
Candidate *drafts_write(const Session *session, StepRequest request, const Items *kept);

/* Adds the address of each function that BOLT calls so. */
void drafts_locate(const Session *session, const char *binary, const Strings *names,
		   GArray *addresses);

typedef struct {
	const char *binary;
	const char *original; /* NULL unless the binary is reduced. */
	const char *output;   /* Or NULL. */
	const GArray *culprits;
} DescribeRequest;

/* Returns the listing of the culprits, or NULL. Fills in `remains` if the binary is reduced. */
char *drafts_describe(const Session *session, const DescribeRequest *request, Remains *remains);
