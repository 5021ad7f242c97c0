/* The state of one search for causes and repairs. */
#pragma once

#include "recover/fault.h"
#include "trial/lab.h"

typedef struct {
	Lab *lab;
	bool quick;	    /* Stop at the first verified repair. */
	bool exhaustive;    /* Find every cause, also those that the repair need not touch. */
	bool plain;	    /* A failure changed when we added flags of our own, so we add none. */
	const Config *last; /* The repair of an earlier build, or NULL. */
	Strings *last_flags;
	const Trial *replayed; /* The repair that the journal ended in, run again; or NULL. */

	GPtrArray *faults;	/* Owns every Fault. */
	Fault *dead_end;	/* The first one that nothing repaired. */
	const Failure *refusal; /* BOLT still refuses the command after it was respelled. */
	double full_gain;	/* Of the user's own flags and functions; NAN when unknown. */
	GHashTable *solved;	/* Trial -> Solution. */
} Inquiry;

void inquiry_init(Inquiry *inquiry, Lab *lab);
void inquiry_clear(Inquiry *inquiry);

Fault *inquiry_add_fault(Inquiry *inquiry, const Trial *failed, Fault *previous);

/* Takes `full_gain` from a failed run of all the user's flags and functions. */
void inquiry_note_gain(Inquiry *inquiry, const Trial *failed);

Request inquiry_candidate(const Inquiry *inquiry, const Config *config);
Request inquiry_probe(const Inquiry *inquiry, const Fault *fault, const Config *config);

/* Runs a probe. */
Verdict inquiry_ask(const Inquiry *inquiry, Request probe);

/* The known faults that fit, likeliest first; none when knowledge is off. */
GPtrArray *inquiry_suspects(const Inquiry *inquiry, const Fault *fault);

/* Adapts a search to trials: `trial_for` says what a set of items means. */
typedef struct Prober Prober;
struct Prober {
	Oracle oracle;
	const Inquiry *inquiry;
	Fault *fault;
	Trial *(*trial_for)(const Prober *prober, const Items *items);
	const void *subject; /* For trial_for. */
	GArray *experiments; /* Receives each verdict, or NULL. */
};

void prober_init(Prober *prober, const Inquiry *inquiry, Fault *fault,
		 Trial *(*trial_for)(const Prober *prober, const Items *items));
