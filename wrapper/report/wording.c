#include "report/wording.h"

#include <math.h>

#include "bolt/function_names.h"

enum { FUNCTIONS_SHOWN = 8 };

char *wording_failure(const Failure *failure)
{
	const Position *position = &failure->position;
	bool has_place = failure->kind != KIND_ERROR || position->pass;
	g_autofree char *place = position->pass
					 ? g_strdup_printf("in the pass '%s'", position->pass)
					 : g_strdup(stage_phrase(position->stage));
	return g_strdup_printf("%s (%s)%s%s", kind_id(failure->kind), failure->message,
			       has_place && place ? " " : "", has_place && place ? place : "");
}

static char *readable_functions(const Strings *names)
{
	g_autoptr(Strings) readable = strings_new();
	for (guint i = 0; i < names->len; i++)
		g_ptr_array_add(readable, i < FUNCTIONS_SHOWN ? function_readable(names->pdata[i])
							      : g_strdup(""));
	return strings_summary(readable, FUNCTIONS_SHOWN);
}

Strings *fault_blamed_functions(const Fault *fault, bool with_partners)
{
	Strings *names = strings_new();
	strings_add_all(names, fault->functions);
	for (guint i = 0; with_partners && i < fault->function_sets->len; i++) {
		const Strings *set = fault->function_sets->pdata[i];
		for (guint f = 0; f < set->len; f++)
			strings_add_unique(names, set->pdata[f]);
	}
	return names;
}

char *wording_cause(const Fault *fault)
{
	if (fault->flaky)
		return g_strdup("flaky: the failure does not repeat, so no flag is blamed");
	g_autoptr(Strings) flags = fault_flag_texts(fault);
	g_autofree char *joined = strings_join(flags, flags->len == 2 ? " together with " : " ");
	GString *cause = g_string_new(flags->len > 2 ? "together, " : "");
	g_string_append(cause, flags->len ? joined : "no flag");
	if (!fault->minimal)
		g_string_append(cause, " (not yet minimal: some of these may be innocent)");
	if (fault->failure->blame == BLAME_OPTIONS)
		g_string_append(cause, ", which this version of BOLT does not know");
	for (guint i = 0; i < fault->default_passes->len; i++)
		g_string_append_printf(cause, "; the default pass %s",
				       (char *)fault->default_passes->pdata[i]);
	if (fault->input_flaw)
		g_string_append_printf(cause, "; %s", fault->input_flaw);
	g_autofree char *functions = readable_functions(fault->functions);
	if (fault->functions->len)
		g_string_append_printf(
			cause, "; in function%s %s%s", plural(fault->functions->len), functions,
			fault->more_functions ? ", and others not searched for" : "");
	return g_string_free(cause, FALSE);
}

char *wording_repair(const Repair *repair)
{
	g_autoptr(Strings) steps = strings_new();
	g_autofree char *removed = strings_join(repair->removed, ", ");
	g_autofree char *added = strings_join(repair->added, ", ");
	g_autofree char *skipped = readable_functions(repair->skipped);
	strings_add_all(steps, repair->input_changes);
	if (repair->removed->len)
		strings_addf(steps, "remove %s", removed);
	if (repair->added->len)
		strings_addf(steps, "add %s", added);
	if (repair->skipped->len)
		strings_addf(steps, "skip function%s %s", plural(repair->skipped->len), skipped);
	return steps->len ? strings_join(steps, "; ") : g_strdup("run the same command again");
}

char *wording_cost(const Result *result)
{
	const Repair *repair = result->repair;
	const Loss *loss = &repair->loss;
	g_autoptr(Strings) parts = strings_new();
	if (loss->debug_info)
		strings_add(parts, "the output has no debug info");
	if (!loss->flag_changes && !loss->skipped)
		strings_add(parts, "no optimization is lost");
	else if (isfinite(result->gain_kept)) /* Rounded down: 100% means all. */
		strings_addf(parts, "keeps %.1f%% of BOLT's gain, by -dyno-stats",
			     floor(result->gain_kept * 1000) / 10);
	else if (loss->unmeasured)
		strings_add(parts, "unmeasured: -dyno-stats does not see what these flags gain");
	else
		strings_add(parts, "unmeasured: the full command showed no gain to compare with");
	if (isfinite(loss->skipped_share))
		strings_addf(parts, "the skipped code has %.2g%% of the samples",
			     100 * loss->skipped_share);
	return strings_join(parts, "; ");
}

char *wording_tool(const Result *result)
{
	const Program *bolt = result->bolt;
	g_autofree char *name =
		result->command->is_bolt ? g_strdup("llvm-bolt") : g_path_get_basename(bolt->name);
	return g_strconcat(name, bolt->version ? " " : NULL, bolt->version, NULL);
}
