#include "report/baseline.h"

#include <string.h>

#include "bolt/function_names.h"
#include "report/json_report.h"
#include "report/stored_report.h"
#include "support/error.h"

/* A fault without what a rebuild changes: addresses, line numbers, the numbers of locals. */
typedef struct {
	char *kind;
	Strings *flags, *functions, *default_passes;
	bool has_input_flaw, flaky, minimal;
	char *signature; /* NULL when the report has none. */
} Cause;

struct Baseline {
	GPtrArray *causes;
};

static void cause_free(Cause *cause)
{
	g_free(cause->kind);
	g_ptr_array_unref(cause->flags);
	g_ptr_array_unref(cause->functions);
	g_ptr_array_unref(cause->default_passes);
	g_free(cause->signature);
	g_free(cause);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cause, cause_free)

/* An absent list is empty. */
static bool read_list(const json_t *fault, const char *key, char *(*normalize)(const char *),
		      Strings *list)
{
	g_autoptr(Strings) texts = json_to_strings(json_object_get(fault, key));
	for (guint i = 0; texts && i < texts->len; i++)
		g_ptr_array_add(list, normalize(texts->pdata[i]));
	return texts != NULL;
}

static Cause *read_cause(const json_t *fault)
{
	g_autoptr(Cause) cause = g_new0(Cause, 1);
	*cause = (Cause){.kind = g_strdup(json_string_value(json_object_get(fault, "kind"))),
			 .flags = strings_new(),
			 .functions = strings_new(),
			 .default_passes = strings_new(),
			 .has_input_flaw = json_is_string(json_object_get(fault, "input")),
			 .flaky = json_is_true(json_object_get(fault, "flaky")),
			 .minimal = !json_is_false(json_object_get(fault, "minimal")),
			 .signature =
				 g_strdup(json_string_value(json_object_get(fault, "signature")))};
	bool valid = cause->kind && read_list(fault, "flags", flag_normalize, cause->flags) &&
		     read_list(fault, "functions", function_stem, cause->functions) &&
		     read_list(fault, "default_passes", g_strdup, cause->default_passes);
	return valid ? g_steal_pointer(&cause) : NULL;
}

static Baseline *baseline_of(const json_t *report, GError **error)
{
	const json_t *faults = json_object_get(report, "faults");
	g_autoptr(Baseline) baseline = g_new0(Baseline, 1);
	baseline->causes = g_ptr_array_new_with_free_func((GDestroyNotify)cause_free);
	for (size_t i = 0; i < json_array_size(faults); i++) {
		Cause *cause = read_cause(json_array_get(faults, i));
		if (!cause) {
			fail(error, "fault %zu is malformed", i + 1);
			return NULL;
		}
		g_ptr_array_add(baseline->causes, cause);
	}
	return g_steal_pointer(&baseline);
}

Baseline *baseline_parse(const char *text, size_t size, GError **error)
{
	g_autoptr(json_t) report = stored_report_parse(text, size, error);
	return report ? baseline_of(report, error) : NULL;
}

Baseline *baseline_read(const char *path, GError **error)
{
	g_autoptr(json_t) report = stored_report_read(path, "the baseline", error);
	Baseline *baseline = report ? baseline_of(report, error) : NULL;
	if (report && !baseline)
		g_prefix_error(error, "the baseline %s: ", path);
	return baseline;
}

void baseline_free(Baseline *baseline)
{
	g_ptr_array_unref(baseline->causes);
	g_free(baseline);
}

static bool is_subset(const Strings *part, const Strings *whole)
{
	for (guint i = 0; i < part->len; i++)
		if (!strings_contain(whole, part->pdata[i]))
			return false;
	return true;
}

static bool accepts(const Cause *old, const Cause *now)
{
	if (!g_str_equal(old->kind, now->kind) || old->flaky != now->flaky ||
	    !is_subset(now->flags, old->flags))
		return false;

	/* Which functions a flag trips over changes with every profile. */
	if (now->flags->len)
		return !old->minimal || is_subset(old->flags, now->flags);
	if (old->flags->len || (old->signature && old->has_input_flaw != now->has_input_flaw))
		return false;
	if (now->default_passes->len)
		return is_subset(now->default_passes, old->default_passes);
	if (now->functions->len || old->functions->len)
		return now->functions->len && is_subset(now->functions, old->functions);
	/* With no cause to go by, the message must do. A crash's signature is of one BOLT build. */
	return now->has_input_flaw || !old->signature ||
	       g_str_equal(now->kind, kind_id(KIND_CRASH)) ||
	       g_strcmp0(old->signature, now->signature) == 0;
}

static void warn_of_gone(const Cause *cause, Outcome *outcome)
{
	g_autofree char *flags = strings_join(cause->flags, " -");
	g_autofree char *functions = strings_join(cause->functions, ", ");
	outcome_warn(outcome, "accepted-fault-gone",
		     "an accepted fault has gone, so the baseline can be renewed: %s%s%s%s%s",
		     cause->kind, *flags ? " with -" : "", flags, *functions ? " in " : "",
		     functions);
}

void baseline_apply(const Baseline *baseline, Outcome *outcome)
{
	/* Through the report, so that both sides are read in the same way. */
	g_autofree char *report = json_report(outcome);
	g_autoptr(Baseline) current = baseline_parse(report, strlen(report), NULL);
	for (guint i = 0; i < baseline->causes->len; i++) {
		const Cause *old = baseline->causes->pdata[i];
		bool seen = false;
		for (guint f = 0; f < current->causes->len; f++) {
			bool matches = accepts(old, current->causes->pdata[f]);
			((Fault *)outcome->faults->pdata[f])->accepted |= matches;
			seen |= matches;
		}
		/* A fault that has no repair may hide the old one. */
		if (!seen && !outcome->mistake && (outcome->repair || !outcome->faults->len))
			warn_of_gone(old, outcome);
	}
}
