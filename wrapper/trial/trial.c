#include "trial/trial.h"

#include <math.h>

#include "trial/cache.h"

static Checks checks_for(const Request *request, const Command *command, bool tests)
{
	if (request->purpose == PURPOSE_PROBE && request->sought->kind != KIND_BAD_OUTPUT)
		return CHECK_NOTHING;
	if (request->purpose == PURPOSE_PROBE && !request->sought->by_test)
		return CHECK_FILE;
	/* Running the real instrumented binary would add to the user's profile. */
	bool is_real = request->purpose <= PURPOSE_FINAL;
	bool runnable = !is_real || !arguments_enable(command->arguments, "instrument");
	return tests && runnable ? CHECK_FILE_AND_TEST : CHECK_FILE;
}

static char *key_for(const Trial *trial, const Command *command, const Request *request)
{
	g_autoptr(GVariant) config = g_variant_ref_sink(config_to_variant(trial->config, command));
	g_autoptr(Strings) parts = strings_new();
	g_ptr_array_add(parts, g_variant_print(config, FALSE));
	strings_addf(parts, "%d %d %u %d %d %d %d", trial->purpose, trial->plain, request->repeat,
		     trial->checks, trial->verbose, trial->profile != NULL, trial->only != NULL);
	if (trial->stop_after)
		g_ptr_array_add(parts, failure_signature(request->sought));
	strings_add(parts, trial->bolt ? trial->bolt->real_path : "");
	if (trial->only)
		strings_add_all(parts, trial->only);
	return cache_digest(parts);
}

Trial *trial_new(const Request *request, const Command *command, bool tests)
{
	Trial *trial = g_new0(Trial, 1);
	trial->purpose = request->purpose;
	trial->config = config_ref(request->config);
	trial->plain = request->plain;
	trial->only = request->only ? g_ptr_array_ref((Strings *)request->only) : NULL;
	trial->profile = g_strdup(request->profile);
	trial->bolt = request->bolt;
	trial->checks = checks_for(request, command, tests);
	if (request->purpose == PURPOSE_PROBE && command->is_bolt)
		trial->stop_after = &request->sought->position;
	trial->verbose = request->purpose == PURPOSE_EVIDENCE ||
			 (trial->stop_after && trial->stop_after->pass);
	trial->gain = NAN;
	trial->warnings = strings_new();
	trial->key = key_for(trial, command, request);
	return trial;
}

void trial_free(Trial *trial)
{
	g_free(trial->key);
	config_unref(trial->config);
	g_clear_pointer(&trial->only, g_ptr_array_unref);
	g_free(trial->profile);
	g_clear_pointer(&trial->failure, failure_free);
	g_ptr_array_unref(trial->warnings);
	g_free(trial->output);
	g_free(trial);
}

Verdict trial_verdict(const Trial *trial, const Failure *sought)
{
	if (trial->state != TRIAL_DONE)
		return VERDICT_UNJUDGED;
	if (!trial->failure)
		return VERDICT_PASS;
	return failure_is_same(trial->failure, sought) ? VERDICT_SAME : VERDICT_OTHER;
}

static void add_list(Strings *parts, const char *verb, const Strings *list)
{
	enum { SHOWN = 3 };
	g_autofree char *summary = strings_summary(list, SHOWN);
	if (list->len)
		strings_addf(parts, "%s %s", verb, summary);
}

char *trial_label(const Trial *trial, const Command *command)
{
	const Config *config = trial->config;
	g_autoptr(Arguments) kept = config_searchable(config);
	g_autoptr(Arguments) removed = config_removed(config, command);
	g_autoptr(Arguments) added = config_added(config, command);
	bool few_kept = kept->len < removed->len;
	g_autoptr(Strings) flags = arguments_texts(few_kept ? kept : removed);
	g_autoptr(Strings) additions = arguments_texts(added);
	g_autoptr(Strings) parts = strings_new();

	if (trial->bolt)
		strings_add(parts, trial->bolt->name);
	if (!flags->len)
		strings_add(parts, few_kept ? "no flags" : "all flags");
	add_list(parts, few_kept ? "only" : "without", flags);
	add_list(parts, "with", additions);
	add_list(parts, "skipping", config->skipped);
	if (trial->only)
		strings_addf(parts, "on %u function%s", trial->only->len, plural(trial->only->len));
	if (config->mends || trial->profile)
		strings_add(parts, "on changed inputs");
	return strings_join(parts, "; ");
}

GVariant *trial_result_to_variant(const Trial *trial)
{
	GVariant *failure = trial->failure ? failure_to_variant(trial->failure) : NULL;
	return g_variant_new(
		"(ddbb@aay@*)", trial->gain, trial->seconds, trial->tested, trial->has_side_files,
		strings_to_variant(trial->warnings),
		g_variant_new_array(G_VARIANT_TYPE(FAILURE_VARIANT), &failure, failure != NULL));
}

void trial_take_result(Trial *trial, GVariant *variant)
{
	gboolean tested = FALSE, has_side_files = FALSE;
	g_autoptr(GVariant) warnings = NULL;
	g_autoptr(GVariant) failures = NULL;
	g_variant_get(variant, "(ddbb@aay@*)", &trial->gain, &trial->seconds, &tested,
		      &has_side_files, &warnings, &failures);
	trial->tested = tested;
	trial->has_side_files = has_side_files;
	g_ptr_array_unref(trial->warnings);
	trial->warnings = strings_from_variant(warnings);
	if (g_variant_n_children(failures)) {
		g_autoptr(GVariant) failure = g_variant_get_child_value(failures, 0);
		trial->failure = failure_from_variant(failure);
	}
	trial->state = TRIAL_DONE;
}
