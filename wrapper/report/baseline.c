#include "report/baseline.h"

#include <string.h>

#include "bolt/function_names.h"
#include "report/json_report.h"
#include "support/error.h"
#include "support/files.h"

enum { SIZE_LIMIT = 64 << 20 };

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

/* `--a b` and `-a=b` are one flag. */
static char *normal_flag(const char *flag)
{
	char *normal = g_strdup(flag + strspn(flag, "-"));
	char *separator = strpbrk(normal, "= ");
	if (separator)
		*separator = '=';
	return normal;
}

/* An absent list is empty. */
static bool read_list(const json_t *fault, const char *key, char *(*normalize)(const char *),
		      Strings *list)
{
	const json_t *array = json_object_get(fault, key);
	for (size_t i = 0; i < json_array_size(array); i++) {
		const char *text = json_string_value(json_array_get(array, i));
		if (!text)
			return false;
		g_ptr_array_add(list, normalize(text));
	}
	return !array || json_is_array(array);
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
	bool valid = cause->kind && read_list(fault, "flags", normal_flag, cause->flags) &&
		     read_list(fault, "functions", function_stem, cause->functions) &&
		     read_list(fault, "default_passes", g_strdup, cause->default_passes);
	return valid ? g_steal_pointer(&cause) : NULL;
}

Baseline *baseline_parse(const char *text, size_t size, GError **error)
{
	json_error_t problem;
	g_autoptr(json_t) report = json_loadb(text, size, 0, &problem);
	const json_t *schema = json_object_get(report, "schema"),
		     *faults = json_object_get(report, "faults");
	g_autoptr(Baseline) baseline = g_new0(Baseline, 1);
	baseline->causes = g_ptr_array_new_with_free_func((GDestroyNotify)cause_free);

	bool valid = report || fail(error, "line %d: %s", problem.line, problem.text);
	if (valid && (!json_is_integer(schema) || !json_is_array(faults)))
		valid = fail(error, "it has no \"schema\" and \"faults\"");
	if (valid && json_integer_value(schema) > REPORT_SCHEMA)
		valid = fail(error, "its schema is newer than %d; upgrade boltguard",
			     REPORT_SCHEMA);
	for (size_t i = 0; valid && i < json_array_size(faults); i++) {
		Cause *cause = read_cause(json_array_get(faults, i));
		if (cause)
			g_ptr_array_add(baseline->causes, cause);
		else
			valid = fail(error, "fault %zu is malformed", i + 1);
	}
	return valid ? g_steal_pointer(&baseline) : NULL;
}

Baseline *baseline_read(const char *path, GError **error)
{
	g_autoptr(GString) text = file_read_text(path, SIZE_LIMIT, error);
	Baseline *baseline = text ? baseline_parse(text->str, text->len, error) : NULL;
	if (text && !baseline)
		g_prefix_error(error,
			       "the baseline %s is not a report from --guard-report: ", path);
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
	if (old->signature && old->has_input_flaw != now->has_input_flaw)
		return false;
	/* Which functions a flag trips over changes with every profile. */
	if (now->flags->len)
		return !old->minimal || is_subset(old->flags, now->flags);
	if (old->flags->len)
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

static void warn_of_gone(const Cause *cause, Result *result)
{
	g_autofree char *flags = strings_join(cause->flags, " -");
	g_autofree char *functions = strings_join(cause->functions, ", ");
	result_warn(result, "accepted-fault-gone",
		    "an accepted fault has gone, so the baseline can be renewed: %s%s%s%s%s",
		    cause->kind, *flags ? " with -" : "", flags, *functions ? " in " : "",
		    functions);
}

void baseline_apply(const Baseline *baseline, Result *result)
{
	/* Through the report, so that both sides are read in the same way. */
	g_autofree char *report = json_report(result);
	g_autoptr(Baseline) current = baseline_parse(report, strlen(report), NULL);
	for (guint i = 0; i < baseline->causes->len; i++) {
		const Cause *old = baseline->causes->pdata[i];
		bool seen = false;
		for (guint f = 0; f < current->causes->len; f++) {
			bool matches = accepts(old, current->causes->pdata[f]);
			((Fault *)result->faults->pdata[f])->accepted |= matches;
			seen |= matches;
		}
		/* A fault that has no repair may hide the old one. */
		if (!seen && !result->mistake && (result->repair || !result->faults->len))
			warn_of_gone(old, result);
	}
}
