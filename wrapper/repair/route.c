#include "repair/route.h"

#include <math.h>

/* -dyno-stats is only a proxy, so a flag is worth something even where it shows no gain. */
#define LEAST_STAKE_OF_A_FLAG 0.01
#define UNKNOWN_STAKE_OF_A_FLAG 0.1

static void clear_step(gpointer step)
{
	g_ptr_array_unref(((Step *)step)->remedy);
}

Route *route_new(const Plan *start, Fault *origin)
{
	Route route = {plan_ref(start), origin, g_array_new(FALSE, FALSE, sizeof(Step)), NULL};
	g_array_set_clear_func(route.steps, clear_step);
	return g_rc_box_dup(sizeof route, &route);
}

Route *route_ref(Route *route)
{
	return g_rc_box_acquire(route);
}

static void clear(gpointer route)
{
	plan_unref(((Route *)route)->start);
	g_array_unref(((Route *)route)->steps);
}

void route_unref(Route *route)
{
	g_rc_box_release_full(route, clear);
}

Route *route_cut(const Route *route, guint count)
{
	Route *copy = route_new(route->start, route->origin);
	g_array_append_vals(copy->steps, route->steps->data, count);
	for (guint i = 0; i < count; i++)
		g_ptr_array_ref(route_step(copy, i)->remedy);
	return copy;
}

void route_add(Route *route, Fault *fault, Changes *remedy)
{
	Step step = {fault, .remedy = g_ptr_array_ref(remedy)};
	g_array_append_val(route->steps, step);
}

Route *route_revised(const Route *route, guint index, Changes *remedy)
{
	Route *copy = route_cut(route, route->steps->len);
	Step *step = route_step(copy, index);
	g_ptr_array_unref(step->remedy);
	step->remedy = g_ptr_array_ref(remedy);
	step->is_revised = true;
	return copy;
}

Plan *route_plan(const Route *route)
{
	g_autoptr(GPtrArray) changes = g_ptr_array_new();
	for (guint i = 0; i < route->steps->len; i++)
		g_ptr_array_extend(changes, route_step(route, i)->remedy, NULL, NULL);
	return plan_with(route->start, changes);
}

Fault *route_last_fault(const Route *route)
{
	return route->steps->len ? route_step(route, route->steps->len - 1)->fault : route->origin;
}

void route_run(Route *route, Diagnosis *diagnosis, const Route *rival, guint index)
{
	g_autoptr(Plan) plan = route_plan(route);
	route->trial = scheduler_run(diagnosis->scheduler, diagnosis_candidate(diagnosis, plan));
	diagnosis_note_gain(diagnosis, route->trial);
	if (!rival)
		return;

	Step *step = route_step(route, index);
	int64_t before = rival->trial->gain, after = route->trial->gain;
	bool is_known =
		before != GAIN_UNKNOWN && after != GAIN_UNKNOWN && step->gain_lost != GAIN_UNKNOWN;
	step->gain_lost = is_known ? step->gain_lost + before - after : GAIN_UNKNOWN;
}

/* NAN when it is not known. Where the step's own part is not, the whole loss bounds it. */
static double measured_stake(const Route *route, const Step *step, int64_t full_gain)
{
	if (step->gain_lost == GAIN_UNKNOWN || full_gain <= 0)
		return 1 - gain_share(route->trial->gain, full_gain);
	return CLAMP((double)step->gain_lost / (double)full_gain, 0, 1);
}

double route_stake(const Route *route, guint index, const Diagnosis *diagnosis)
{
	const Step *step = route_step(route, index);
	g_auto(Loss) loss = loss_of(step->remedy, diagnosis->session->facts, 0);
	if (!loss.cost.flag_changes && !loss.cost.skipped)
		return 0;
	if (loss.cost.demands_lost >= ALL_FUNCTIONS / 2)
		return 1; /* No gain makes up for that. */

	double stake = measured_stake(route, step, diagnosis->full_gain.counted);
	if (isnan(stake))
		stake = loss.cost.flag_changes ? UNKNOWN_STAKE_OF_A_FLAG : loss.skipped_share;
	double least = loss.cost.flag_changes ? LEAST_STAKE_OF_A_FLAG : 0;
	return fmax(stake, fmax(least, loss.cost.layout_lost / 1000.0));
}
