#include "diagnose/fault.h"

#include <string.h>

static void clear_experiment(gpointer experiment)
{
	g_array_unref(((Experiment *)experiment)->present);
}

Fault *fault_new(const Failure *failure, const Plan *plan, Fault *previous)
{
	Fault fault = {
		.previous = previous ? fault_ref(previous) : NULL,
		.failure = failure_copy(failure),
		.plan = plan_ref(plan),
		.flags = g_ptr_array_new(),
		.default_passes = strings_new(),
		.functions = strings_new(),
		.crowd_class = strings_new(),
		.function_sets = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
		.suspects = g_ptr_array_new(),
		.experiments = g_array_new(FALSE, FALSE, sizeof(Experiment)),
	};
	g_array_set_clear_func(fault.experiments, clear_experiment);
	return g_rc_box_dup(sizeof fault, &fault);
}

Fault *fault_ref(Fault *fault)
{
	return g_rc_box_acquire(fault);
}

static void clear(gpointer data)
{
	Fault *fault = data;
	g_clear_pointer(&fault->previous, fault_unref);
	failure_free(fault->failure);
	g_clear_pointer(&fault->verification, verification_unref);
	plan_unref(fault->plan);
	g_ptr_array_unref(fault->flags);
	g_ptr_array_unref(fault->default_passes);
	g_ptr_array_unref(fault->functions);
	g_ptr_array_unref(fault->crowd_class);
	g_ptr_array_unref(fault->function_sets);
	g_ptr_array_unref(fault->suspects);
	g_array_unref(fault->experiments);
	g_clear_pointer(&fault->shortest, plan_unref);
}

void fault_unref(Fault *fault)
{
	g_rc_box_release_full(fault, clear);
}

void fault_take_evidence(Fault *fault, const Failure *same)
{
	Failure *own = fault->failure;
	Position *position = &own->position;
	if (failure_is_loose(own))
		return; /* It strikes somewhere else each time. */

	if (!*own->fingerprint)
		text_set(&own->fingerprint, same->fingerprint);
	if (!fault->has_exact_stack && same->stack->len) {
		g_ptr_array_unref(own->stack);
		own->stack = g_ptr_array_ref(same->stack);
		fault->has_exact_stack = !strstr(same->stack->pdata[0], "...");
	}

	if (!position->verbose && same->position.verbose) {
		g_free(position->pass);
		*position = same->position;
		position->pass = g_strdup(same->position.pass);
	}
	if (position->emission == EMISSION_UNWATCHED)
		position->emission = same->position.emission;
}

Plan *fault_cause_plan(const Fault *fault)
{
	return plan_keeping(fault->plan, fault->flags);
}

const Argument *fault_debug_flag(const Fault *fault)
{
	for (guint i = 0; i < fault->flags->len; i++)
		if (((const Argument *)fault->flags->pdata[i])->traits & KEEPS_DEBUG_INFO)
			return fault->flags->pdata[i];
	return NULL;
}

Strings *fault_flag_texts(const Fault *fault)
{
	Strings *texts = strings_new();
	for (guint i = 0; i < fault->plan->arguments->len; i++) {
		const Argument *argument = fault->plan->arguments->pdata[i];
		if (arguments_contain(fault->flags, argument))
			strings_add(texts, argument_as_given(argument)->text);
	}
	return texts;
}

GPtrArray *faults_new(void)
{
	return g_ptr_array_new_with_free_func((GDestroyNotify)fault_unref);
}

static bool have_one_cause(const Fault *a, const Fault *b)
{
	g_autoptr(Strings) a_flags = fault_flag_texts(a);
	g_autoptr(Strings) b_flags = fault_flag_texts(b);
	return a->flaky == b->flaky && a->flaw == b->flaw &&
	       failure_is_same(a->failure, b->failure) &&
	       strings_equal(a->default_passes, b->default_passes) &&
	       strings_equal(a_flags, b_flags);
}

void faults_merge(GPtrArray *faults, Fault *fault)
{
	for (guint i = 0; i < faults->len; i++) {
		Fault *known = faults->pdata[i];
		if (known == fault)
			return;
		if (!have_one_cause(known, fault))
			continue;
		for (guint f = 0; f < fault->functions->len; f++)
			strings_add_unique(known->functions, fault->functions->pdata[f]);
		return;
	}
	g_ptr_array_add(faults, fault_ref(fault));
}

void faults_merge_path(GPtrArray *faults, Fault *last)
{
	if (!last)
		return;
	faults_merge_path(faults, last->previous);
	faults_merge(faults, last);
}
