/* One run of BOLT, and what came of it. */
#pragma once

#include "search/search.h"
#include "trial/config.h"

typedef enum {
	PURPOSE_OWN,	   /* The user's command, with its messages and its side files. */
	PURPOSE_FINAL,	   /* A repair, with its side files. */
	PURPOSE_CANDIDATE, /* Like every purpose below: side files are private. Its gain is
			      measured. */
	PURPOSE_EVIDENCE,  /* A failure again, with -v=1 to place it. */
	PURPOSE_PROBE,	   /* Only asks whether one failure is there, as cheaply as possible. */
} Purpose;

typedef struct {
	Purpose purpose;
	const Config *config;
	bool plain;	       /* No flag of ours may be added. */
	unsigned repeat;       /* Asks for another run of what has run already. */
	const Failure *sought; /* For a probe. */
	const Strings *only;   /* Process these functions alone. */
	const char *profile;   /* In place of the configuration's. */
	const Program *bolt;   /* In place of the user's. */
} Request;

/* What a run's output is put through. */
typedef enum { CHECK_NOTHING, CHECK_FILE, CHECK_FILE_AND_TEST } Checks;

typedef enum {
	TRIAL_IDLE,
	TRIAL_RUNNING,
	TRIAL_VERIFYING,
	TRIAL_AWAITING_TEST,
	TRIAL_TESTING,
	TRIAL_DONE,
} TrialState;

typedef struct {
	char *key; /* Equal for trials that would do the same. */
	Purpose purpose;
	Config *config;
	bool plain;
	Strings *only;
	char *profile;
	const Program *bolt;
	Checks checks;
	bool verbose;
	/* A probe that gets past this place is cleared and ended. Borrowed from the sought failure,
	 * where it may become more exact while the probe runs. */
	const Position *stop_after;

	TrialState state;
	struct Runner *runner; /* While it is under way. */
	bool verified_before;  /* An earlier process checked the same output in full. */
	bool asked;	       /* The search has waited for it. */

	Failure *failure; /* NULL when it passed. */
	double gain;	  /* NAN when BOLT printed none. */
	double seconds;
	bool tested;
	bool has_side_files; /* So its output refers to private ones. */
	Strings *warnings;
	char *output; /* NULL unless it passed in this process and may be published. */
} Trial;

/* `tests` says whether there is a test to run. */
Trial *trial_new(const Request *request, const Command *command, bool tests);
void trial_free(Trial *trial);

Verdict trial_verdict(const Trial *trial, const Failure *sought);

static inline bool trial_passed(const Trial *trial)
{
	return trial->state == TRIAL_DONE && !trial->failure;
}

/* How its configuration differs from the user's, in a few words. */
char *trial_label(const Trial *trial, const Command *command);

/* The result alone, for the journal. */
#define TRIAL_VARIANT "(ddbbaaya" FAILURE_VARIANT ")"
GVariant *trial_result_to_variant(const Trial *trial);
void trial_take_result(Trial *trial, GVariant *variant);
