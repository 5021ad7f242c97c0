/* One run of BOLT, and what came of it. */
#pragma once

#include "analysis/verify/defect.h"
#include "plan/cost.h"
#include "run/session.h"
#include "run/verdict.h"
#include "search/search.h"

/* The rules of one kind of run. */
typedef struct {
	const char *name;
	bool is_real;	   /* It writes the user's side files, here, whatever the limits say. */
	bool is_shown;	   /* It has the user's terminal, and no time limit of ours. */
	bool keeps_output; /* Which may be published. */
	bool measures;	   /* With -dyno-stats. */
	bool places;	   /* With -v=1 and the symbolizer, to say where it fails. */
	bool seeks;	   /* It ends once it is past the place of one failure. */
	bool runs_to_end;  /* It seeks, and yet is not ended early. */
	bool is_unchecked;
	bool previews; /* It only shows what the checks find. */
} RunMode;

extern const RunMode own_run, /* The user's command. */
	final_run,	      /* A verified plan again, for its files. */
	candidate_run, evidence_run, preview_run, probe_run, reduction_run, bare_run;

typedef struct {
	const RunMode *mode;
	const Plan *plan;
	bool plain;		      /* No flag of ours may be added. */
	unsigned repeat;	      /* Asks for another run of what has run already. */
	const Failure *sought;	      /* For a probe. It must last as long as the trial. */
	const Items *only;	      /* Process these of the facts' functions alone... */
	bool by_skipping;	      /* ...by skipping the others, which is slower than -funcs. */
	const char *binary, *profile; /* In place of the plan's. */
	const Program *bolt;	      /* In place of the user's. */
} Request;

/* What a run's output is put through. */
typedef enum { CHECK_NOTHING, CHECK_FILE, CHECK_FILE_AND_TEST } Checks;

/* Whether the output is mended. Where that is presumed, its curable defects count as gone. */
typedef enum {
	MENDING_OFF,
	MENDING_PRESUMED,
	MENDING_IF_ENOUGH, /* Presumed if it has a fault that no mend is for. */
	MENDING_ALWAYS,
} Mending;

typedef enum {
	TRIAL_IDLE,
	TRIAL_RUNNING,
	TRIAL_AWAITING_TEST,
	TRIAL_TESTING,
	TRIAL_DONE,
} TrialState;

typedef struct {
	char *key; /* Equal for trials that would do the same. */
	const RunMode *mode;
	Plan *plan;
	bool plain, by_skipping, is_repeat;
	const Failure *sought;
	guint8 *only; /* A bit for each function, since a search holds hundreds of trials. */
	char *binary, *profile;
	const Program *bolt;
	Checks checks;
	Mending mending;
	bool verbose;

	TrialState state;
	Failure *failure; /* NULL when it passed. */
	/* Before and after the mends of the output. NULL unless an output was checked. */
	Verification *found, *verification;
	int64_t gain;
	double seconds;
	bool tested;
	bool has_side_files; /* So its output refers to private ones. */
	char *output;	     /* NULL unless it passed in this process and may be published. */
} Trial;

Trial *trial_new(const Request *request, const Session *session);
void trial_free(Trial *trial);

/* Whether the function with this index is among those that the trial is restricted to. */
static inline bool trial_selects(const Trial *trial, guint index)
{
	return !trial->only || (trial->only[index / 8] >> index % 8 & 1);
}

/* Where the trial would show a failure: before its mends, or after. May be NULL. */
static inline const Verification *trial_evidence(const Trial *trial, const Failure *failure)
{
	return failure->is_mended ? trial->found : trial->verification;
}

/* Whether it is a defect that its mend has not cured, which only a mended output shows. */
bool failure_resists_mend(const Failure *failure);

/* The output lacks the debug info that the plan itself has withheld from BOLT. */
bool trial_has_caused(const Trial *trial, const Failure *failure);

/* One Failure for each kind of error that the mends have cured. */
GPtrArray *trial_mended_errors(const Trial *trial);

Verdict trial_verdict(const Trial *trial, const Failure *sought);

static inline bool trial_passed(const Trial *trial)
{
	return trial->state == TRIAL_DONE && !trial->failure;
}

/* Of a trial that has run, by all that was measured in it. */
Cost trial_cost(const Trial *trial, const Facts *facts);

/* The result alone, for the journal. */
#define TRIAL_VARIANT "(xdbbm" VERIFICATION_VARIANT "m" VERIFICATION_VARIANT "m" FAILURE_VARIANT ")"
GVariant *trial_result_to_variant(const Trial *trial);
void trial_take_result(Trial *trial, GVariant *variant);
void trial_forget_result(Trial *trial);
