/* A plan as the faults that were met, each with its remedy, and what a better one would win. */
#pragma once

#include "diagnose/diagnosis.h"

typedef struct {
	Fault *fault;
	Changes *remedy;
	int64_t gain_lost; /* To this remedy; GAIN_UNKNOWN when a run showed no counts. */
	bool is_settled;   /* No better remedy is looked for. */
	bool is_revised;   /* It is not the remedy that the later faults were met with. */
} Step;

/* Reference-counted. */
typedef struct {
	Plan *start;
	Fault *origin; /* What led to `start`, or NULL. */
	GArray *steps;
	const Trial *trial; /* The run of the whole plan; NULL until route_run(). */
} Route;

Route *route_new(const Plan *start, Fault *origin);
Route *route_ref(Route *route);
void route_unref(Route *route);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Route, route_unref)

static inline Step *route_step(const Route *route, guint index)
{
	return &g_array_index(route->steps, Step, index);
}

/* A copy of the first `count` steps. */
Route *route_cut(const Route *route, guint count);
void route_add(Route *route, Fault *fault, Changes *remedy);
/* A copy with another remedy in one step. */
Route *route_revised(const Route *route, guint index, Changes *remedy);

Plan *route_plan(const Route *route);
Fault *route_last_fault(const Route *route);

/* Runs its plan. What it gains less than `rival`, which has run, is laid to the step `index`. */
void route_run(Route *route, Diagnosis *diagnosis, const Route *rival, guint index);

/* The share of BOLT's gain that a perfect remedy in one step of a verified route could win. */
double route_stake(const Route *route, guint index, const Diagnosis *diagnosis);
