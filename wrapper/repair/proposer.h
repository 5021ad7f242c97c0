/* From a fault to changes that may cure it. A new kind of repair is a file and a row. */
#pragma once

#include "diagnose/diagnosis.h"

/* What a whole run of a plan counts, against one for a probe. */
#define CANDIDATE_RUNS 2

typedef struct {
	Changes *changes;
	/* Trials have shown that it breaks this cause, so a like failure after it is a new fault.
	 */
	bool is_sure;
	/* What the fault is blamed on if this cures it. Each may be NULL. */
	const Flaw *flaw;
	const char *default_pass;
} Proposal;

/* What a proposer is given, and adds to. */
typedef struct {
	const Diagnosis *diagnosis;
	Fault *fault;
	const Changes *held; /* The remedy in hand, or NULL while there is none. */
	bool is_exhaustive;
	bool has_new_context; /* An earlier fault's remedy has changed since this one was met. */

	unsigned runs; /* That a better remedy is still worth. */
	bool may_undo_demands;
	GArray *proposals;
} Occasion;

/* Takes the proposal's changes. Does nothing when a run of it is no longer worth while. */
void occasion_propose(Occasion *occasion, Proposal proposal);
void occasion_spend(Occasion *occasion, unsigned runs);

typedef enum {
	SECURES = 1 << 0,	/* Is asked for a first remedy. */
	REFINES = 1 << 1,	/* Is asked for a better one. */
	NEEDS_MINIMAL = 1 << 2, /* The fault's flags are made minimal first. */
	NAMES_DEFECTS = 1 << 3, /* It skips what the checks faulted, whatever the profile says. */
} ProposerTraits;

typedef void ProposeFunction(Occasion *occasion);

typedef struct {
	ProposeFunction *propose;
	unsigned traits;
} Proposer;

/* In the order in which they are asked. Ends with an empty row. */
extern const Proposer proposers[];

/* Not in the table: the policy asks it before all of those. */
ProposeFunction propose_directly;

ProposeFunction propose_mends, propose_withholding_debug_info, propose_dropping_last,
	propose_dropping_any, propose_weakening, propose_switches, propose_broad_switches,
	propose_skipping, propose_skipping_class, propose_skipping_partner, propose_other_bolts;
