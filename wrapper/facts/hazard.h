/* Known faults: what in the inputs predicts each, and what it looks like when it strikes. */
#pragma once

#include "analysis/verify/kind.h"
#include "bolt/failure.h"
#include "facts/inputs.h"

typedef struct Hazard Hazard;

/* A hazard that applies to the inputs, or that fits a log. */
typedef struct {
	const Hazard *hazard;
	Level level;	    /* A test may lower the hazard's. */
	bool is_remote;	    /* It can strike, but is not likely to. */
	char *detail;	    /* What was seen, or NULL. */
	Arguments *flags;   /* The suspects. */
	Strings *functions; /* The suspects, hottest first. */
} Finding;

struct Hazard {
	const char *id; /* Stable: reports carry it. */
	Level level;	/* LEVEL_ERROR: the run is certain to fail. */
	const char *cause, *remedy;
	const char *upstream; /* "llvm#N" or "cpython#N", or NULL. */

	/* Conditions; all must hold. */
	const char *flags;     /* "a|b c": a or b is on, and so is c. */
	unsigned since, until; /* BOLT versions; 0 is open. */
	unsigned machine;
	bool (*test)(const Inputs *inputs, Finding *finding);

	/* Symptoms. */
	unsigned kinds; /* Bits by Kind. */
	Stage stage;
	const char *log;      /* Part of the error line. */
	const char *frame;    /* A name in the stack. */
	DefectKind defect;    /* The kind of defect that the checks find, if not the hazard's id. */
	bool only_costs_gain; /* Unless the user has set a gate. */

	/* A cure that needs no search. */
	const char *mend;     /* Of an input. */
	bool is_mended_first; /* Before any run. */
	const char *adds;     /* A flag. One that ends in "=" gets the output's folder. */
	bool skips_suspects;
	bool skips_inlining; /* Of the functions that its defects name. */
	bool drops_flag;     /* That costs less than to skip what its defects name. */
	bool has_no_cure;    /* So nothing is tried. */
};

const Hazard *hazard_table(size_t *count);
/* NULL when there is none. */
const Hazard *hazard_named(const char *id);

static inline bool hazard_names_defect(const Hazard *hazard, DefectKind kind)
{
	return kind && (kind == hazard->defect || g_str_equal(defect_id(kind), hazard->id));
}

/* Whether the hazard stops BOLT, and a mend of an input cures it. */
bool hazard_can_be_forestalled(const Hazard *hazard);
/* Whether such a one may apply, as far as the flags and the version tell. */
bool hazards_may_be_forestalled(const Command *command, unsigned version);

/* The Findings for the inputs, gravest first. */
GPtrArray *hazards_evaluate(const Inputs *inputs);

/* A failure whose inputs are not at hand. What is unknown is NULL or 0. */
typedef struct {
	const Failure *failure;
	const Command *command;
	unsigned version, machine;
	const Strings *frames;	  /* The lines of the stack. */
	bool names_place;	  /* By a function in the stack, or by an assertion. */
	const char *acting_flags; /* The names of the options that run that function: "a b". */
} Clues;

/* NULL when the flags, the version or the machine rule the hazard out. */
Finding *hazard_consider(const Hazard *hazard, const Clues *clues);
/* The Findings that fit best. */
GPtrArray *hazards_suspect(const Clues *clues);

/* Those of `findings` that fit a failure, likeliest first; borrowed. */
GPtrArray *findings_fitting(const GPtrArray *findings, const Failure *failure);

Finding *finding_new(const Hazard *hazard);
void finding_free(Finding *finding);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Finding, finding_free)

/* The suspect flags as given; where the command is not known, those that the hazard needs. */
Strings *finding_flag_texts(const Finding *finding);
/* The cause, then the detail and the functions. */
char *finding_message(const Finding *finding);
/* NULL when there is no upstream report. */
char *hazard_url(const Hazard *hazard);
