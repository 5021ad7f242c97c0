/* All that a command found. The reports render this and nothing else. */
#pragma once

#include "diagnose/fault.h"
#include "explain/explanation.h"
#include "reduce/reproducer.h"
#include "repair/repair.h"

typedef enum {
	MODE_DROP_IN,
	MODE_INSPECT,
	MODE_BISECT,
	MODE_CHECK,
	MODE_VERIFY,
	MODE_EXPLAIN
} Mode;

typedef enum {
	RESULT_UNKNOWN, /* Nothing was run. */
	RESULT_HEALTHY,
	RESULT_REPAIRED,
	RESULT_UNOPTIMIZED,
	RESULT_FAILED,
} Result;

const char *mode_id(Mode mode);
/* NULL for RESULT_UNKNOWN. */
const char *result_id(Result result);

typedef struct {
	char *name;
	unsigned major;
	char *failure; /* NULL when it passes. */
} OtherBolt;

typedef struct {
	char *id;
	char *message;
	bool repeats_finding; /* So it is not printed, though the report lists it. */
} Warning;

#define BENCH_WARNING "bench"

/* What --guard-bench measured: the input's time over the output's. */
typedef struct {
	unsigned rounds;	  /* 0 when it measured nothing. */
	double median, low, high; /* The last two bound the median with 95% confidence. */
	double input_seconds, output_seconds;
} Speedup;

/* What a command is asked to do. The last two are NULL until they are known. */
typedef struct {
	Mode mode;
	const Settings *settings;
	Command *command;
	Program *bolt;
} Task;

typedef struct {
	Mode mode;
	const Settings *settings;
	const Command *command;
	const Program *bolt;

	Result result;
	int status;
	char *error; /* Why boltguard itself could not go on, or NULL. */
	Facts *facts;
	Explanation *explanation;
	/* Of the first output, as BOLT wrote it; and of the one that is published or proposed. */
	Verification *verification, *final_verification;
	GPtrArray *faults;
	Repair *repair; /* NULL when there is none. */
	double gain_kept, work_kept;
	Speedup speedup;
	bool is_recorded;      /* The plan came from --guard-repair. */
	unsigned needs_allow;  /* The ALLOW_ bits that are lacking for an output. */
	bool would_copy;       /* That output is a copy of the input. */
	Strings *demands_lost; /* By the output, or by the one that `needs_allow` is about. */
	char *obstacle;	       /* Why nothing could be proved, so that BOLT was not run; or NULL. */
	char *mistake;	       /* The user's, which ended the command. */
	Strings *mistake_lines; /* What the user has not been shown of it yet. */
	GArray *warnings;	/* Warning */

	unsigned trials;
	double seconds;
	bool from_cache, cut_short, out_of_time;

	GArray *other_bolts;	/* OtherBolt */
	Reproducer *reproducer; /* Of the first fault, for a bundle; or NULL. */

	char *file;	  /* The verified output; NULL when there is none to publish. */
	Session *session; /* Its workspace holds the files named above. */
} Outcome;

Outcome *outcome_new(const Task *task);
void outcome_free(Outcome *outcome);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Outcome, outcome_free)

/* Keeps the first error. */
void outcome_fail(Outcome *outcome, const GError *error);
void outcome_warn(Outcome *outcome, const char *id, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Puts the output in place. A step of its own, since `-o` may name a file that a report needs. */
bool outcome_publish(const Outcome *outcome, GError **error);

/* Of the output that is published or proposed; NULL when they were not measured. */
const Footprints *outcome_footprints(const Outcome *outcome);

bool outcome_has_warned(const Outcome *outcome, const char *id);
/* Whether a fault or a warning already stands for this finding. */
bool outcome_has_shown(const Outcome *outcome, const Finding *finding);

/* The program and the arguments of a plan. */
Strings *outcome_command_words(const Outcome *outcome, const Plan *plan);
