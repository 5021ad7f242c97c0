#include "recover/fault.h"

#include <string.h>

static void clear_experiment(gpointer experiment)
{
	g_array_unref(((Experiment *)experiment)->present);
}

Fault *fault_new(const Trial *failed, Fault *previous)
{
	Fault *fault = g_new0(Fault, 1);
	fault->previous = previous;
	fault->failure = failure_copy(failed->failure);
	fault->seconds = failed->seconds;
	fault->config = config_ref(failed->config);
	fault->flags = g_ptr_array_new();
	fault->default_passes = strings_new();
	fault->functions = strings_new();
	fault->function_sets = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
	fault->suspects = g_ptr_array_new();
	fault->experiments = g_array_new(FALSE, FALSE, sizeof(Experiment));
	g_array_set_clear_func(fault->experiments, clear_experiment);
	return fault;
}

void fault_free(Fault *fault)
{
	failure_free(fault->failure);
	config_unref(fault->config);
	g_ptr_array_unref(fault->flags);
	g_ptr_array_unref(fault->default_passes);
	g_ptr_array_unref(fault->functions);
	g_ptr_array_unref(fault->function_sets);
	g_ptr_array_unref(fault->suspects);
	g_array_unref(fault->experiments);
	g_clear_pointer(&fault->shortest, config_unref);
	g_free(fault);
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

Config *fault_cause_config(const Fault *fault)
{
	return config_keeping(fault->config, fault->flags);
}

Strings *fault_flag_texts(const Fault *fault)
{
	Strings *texts = strings_new();
	for (guint i = 0; i < fault->config->arguments->len; i++) {
		const Argument *argument = fault->config->arguments->pdata[i];
		if (arguments_contain(fault->flags, argument))
			strings_add(texts, argument_as_given(argument)->text);
	}
	return texts;
}

static bool have_one_cause(const Fault *a, const Fault *b)
{
	g_autoptr(Strings) a_flags = fault_flag_texts(a);
	g_autoptr(Strings) b_flags = fault_flag_texts(b);
	return a->flaky == b->flaky && a->input_flaw == b->input_flaw &&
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
	g_ptr_array_add(faults, fault);
}

void faults_merge_path(GPtrArray *faults, Fault *last)
{
	if (!last)
		return;
	faults_merge_path(faults, last->previous);
	faults_merge(faults, last);
}
