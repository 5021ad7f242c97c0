#include "diagnose/pass_cause.h"

const Argument *pass_switch(const Diagnosis *diagnosis, const Fault *fault, const DefaultPass *pass)
{
	const Session *session = diagnosis->session;
	if (session->bolt->major < pass->since)
		return NULL;
	const Argument *off = command_make(session->command, pass->off, NULL);
	const Argument *given = arguments_find(fault->plan->arguments, off->name);
	return given && (!pass->broad || given == off || g_strcmp0(given->value, off->value) == 0)
		       ? NULL
		       : off;
}

/* The items are the passes that stay on. */
static const Trial *trial_for_passes(const Prober *prober, const Items *items)
{
	const Arguments *switches = prober->data;
	g_autoptr(Changes) additions = changes_new();
	for (guint i = 0; i < switches->len; i++)
		if (!items_contain(items, i))
			g_ptr_array_add(additions, change_adding(switches->pdata[i]));

	g_autoptr(Plan) cause = fault_cause_plan(prober->fault);
	g_autoptr(Plan) plan = plan_with(cause, additions);
	return scheduler_trial(prober->diagnosis->scheduler,
			       diagnosis_probe(prober->diagnosis, prober->fault, plan));
}

Arguments *pass_cause_find(const Diagnosis *diagnosis, Fault *fault)
{
	g_autoptr(Arguments) switches = g_ptr_array_new();
	g_autoptr(Strings) names = strings_new();
	for (const DefaultPass *pass = fault->plan->command->tool->default_passes; pass->name;
	     pass++) {
		const Argument *off = pass->broad ? NULL : pass_switch(diagnosis, fault, pass);
		if (off) {
			g_ptr_array_add(switches, (gpointer)off);
			strings_add(names, pass->name);
		}
	}

	Prober prober;
	prober_init(&prober, diagnosis, fault, trial_for_passes);
	prober.data = switches;
	Arguments *needed = g_ptr_array_new();
	g_autoptr(Items) none = items_new();
	if (!switches->len || search_fails(&prober.oracle, none) || prober.oracle.stopped)
		return needed;
	const Failure *other = trial_for_passes(&prober, none)->failure;
	if (other && other->blame == BLAME_OPTIONS)
		return needed; /* A BOLT that lacks one of the switches. */

	g_autoptr(Items) all = items_range(switches->len);
	g_autoptr(Items) cause = search_minimize(&prober.oracle, all);
	for (guint i = 0; i < cause->len && !prober.oracle.stopped; i++) {
		g_ptr_array_add(needed, switches->pdata[items_at(cause, i)]);
		strings_add_unique(fault->default_passes, names->pdata[items_at(cause, i)]);
	}
	return needed;
}
