/* What the experiments of one command have shown, and how to ask for another. */
#pragma once

#include "diagnose/fault.h"
#include "schedule/scheduler.h"

typedef struct {
	const Session *session;
	Scheduler *scheduler;
	/* What an earlier build blamed is tried first. Each may be NULL. */
	const Strings *guessed_flags, *guessed_functions;

	bool plain; /* A failure changed when we added flags of our own, so we add none. */
	FullGain full_gain;
	GPtrArray *faults; /* Every one that was met. */
} Diagnosis;

/* Freeing it ends the scheduler's guesses, which refer to its faults. */
Diagnosis *diagnosis_new(const Session *session, Scheduler *scheduler);
void diagnosis_free(Diagnosis *diagnosis);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Diagnosis, diagnosis_free)

Fault *diagnosis_add_fault(Diagnosis *diagnosis, const Trial *failed, Fault *previous);

/* Takes `full_gain` from a run whose plan keeps all that -dyno-stats counts. */
void diagnosis_note_gain(Diagnosis *diagnosis, const Trial *trial);
/* Runs the user's command with -dyno-stats, if it lacks that and got past the passes. */
void diagnosis_measure_gain(Diagnosis *diagnosis, const Fault *first);

Request diagnosis_candidate(const Diagnosis *diagnosis, const Plan *plan);
Request diagnosis_evidence(const Diagnosis *diagnosis, const Plan *plan);
Request diagnosis_probe(const Diagnosis *diagnosis, const Fault *fault, const Plan *plan);
/* Runs a probe. */
Verdict diagnosis_ask(const Diagnosis *diagnosis, const Fault *fault, const Plan *plan);

/* The known faults that fit, likeliest first; none when knowledge is off. */
GPtrArray *diagnosis_suspects(const Diagnosis *diagnosis, const Fault *fault);
/* Sets `finding` to the known fault that agrees with the flags. */
void diagnosis_name_fault(const Diagnosis *diagnosis, Fault *fault);

/* Adapts a search to trials: `trial_for` says what a set of items means. */
typedef struct Prober Prober;
struct Prober {
	Oracle oracle;
	const Diagnosis *diagnosis;
	Fault *fault;
	const Trial *(*trial_for)(const Prober *prober, const Items *items);
	const void *data;    /* For trial_for. */
	GArray *experiments; /* Receives each verdict, or NULL. */
};

void prober_init(Prober *prober, const Diagnosis *diagnosis, Fault *fault,
		 const Trial *(*trial_for)(const Prober *prober, const Items *items));
