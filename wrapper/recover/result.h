/* What a command found. The reports are renderings of this. */
#pragma once

#include "explain/explanation.h"
#include "recover/fault.h"
#include "recover/loss.h"

typedef enum { MODE_DROP_IN, MODE_INSPECT, MODE_BISECT, MODE_CHECK, MODE_EXPLAIN } Mode;

typedef enum {
	OUTCOME_UNKNOWN, /* Nothing was run. */
	OUTCOME_HEALTHY,
	OUTCOME_REPAIRED,
	OUTCOME_UNOPTIMIZED,
	OUTCOME_FAILED,
} Outcome;

const char *mode_id(Mode mode);
/* NULL for OUTCOME_UNKNOWN. */
const char *outcome_id(Outcome outcome);

typedef struct {
	Strings *removed, *added, *skipped, *input_changes;
	Strings *arguments; /* The whole command line. */
	Strings *flags;	    /* The same without the input, the output and the profile. */
	Loss loss;
	bool tested;
} Repair;

typedef struct {
	char *name;
	unsigned major;
	char *failure; /* NULL when it passes. */
} OtherBolt;

typedef struct {
	char *id;
	char *message;
} Warning;

typedef struct {
	Mode mode;
	Outcome outcome;
	int status;
	const Settings *settings;
	Command *command;
	const Program *bolt;
	const Facts *facts;
	const Explanation *explanation;

	GPtrArray *faults; /* Borrowed. */
	Repair *repair;	   /* NULL when there is none. */
	double gain_kept;
	const char *needs_allow; /* The --guard-allow that would give an output. */
	char *mistake;		 /* The user's, which ended the command. */
	Strings *mistake_lines;	 /* What the user has not been shown of it yet. */
	GArray *warnings;	 /* Warning */

	unsigned trials;
	double seconds;
	bool from_cache, cut_short;

	GArray *other_bolts; /* OtherBolt */
	Config *bundled;     /* What a bundle runs to show the first fault. */
	char *cut_profile;   /* A smaller profile with which that still fails, or NULL. */
} Result;

void result_init(Result *result, Mode mode, const Settings *settings);
void result_clear(Result *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Result, result_clear)

void result_warn(Result *result, const char *id, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Whether a fault or a warning of the result already stands for this finding. */
bool result_has_shown(const Result *result, const Finding *finding);

void result_set_repair(Result *result, const Rig *rig, const Trial *verified);

/* The program and the arguments of a configuration. */
Strings *result_command_words(const Result *result, const Config *config);
