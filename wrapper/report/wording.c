#include "report/wording.h"

#include <inttypes.h>
#include <math.h>

#include "analysis/mend/output.h"
#include "bolt/function_names.h"
#include "mend/mend.h"

char *wording_failure_briefly(const Failure *failure)
{
	return g_strdup_printf("%s (%s)", kind_id(failure->kind), failure->message);
}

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

char *wording_flags(const Fault *fault)
{
	g_autoptr(Strings) flags = fault_flag_texts(fault);
	g_autofree char *joined = strings_join(flags, flags->len == 2 ? " together with " : " ");
	return g_strconcat(flags->len > 2 ? "together, " : "", flags->len ? joined : "no flag",
			   NULL);
}

char *wording_cause(const Fault *fault)
{
	if (fault->flaky)
		return g_strdup("flaky: the failure does not repeat, so no flag is blamed");
	if (!fault->minimal && !fault->flags->len)
		return g_strdup(fault->failure->is_mended ? "not searched for; `boltguard check` "
							    "with the same arguments names it"
							  : "not searched for");
	g_autofree char *flags = wording_flags(fault);
	GString *cause = g_string_new(flags);
	if (!fault->minimal)
		g_string_append(cause,
				fault->flags->len > 1 ? " (not yet minimal)" : " (not confirmed)");
	if (fault->failure->blame == BLAME_OPTIONS)
		g_string_append(cause, ", which this version of BOLT does not know");

	for (guint i = 0; i < fault->default_passes->len; i++)
		g_string_append_printf(cause, "; the default pass %s",
				       (char *)fault->default_passes->pdata[i]);
	if (fault->flaw)
		g_string_append_printf(cause, "; %s", fault->flaw->what);

	g_autofree char *functions = functions_readable(fault->functions);
	if (fault->crowd)
		g_string_append_printf(cause, "; in many functions (at least %u%s%s)", fault->crowd,
				       *functions ? ", such as " : "", functions);
	else if (fault->functions->len)
		g_string_append_printf(
			cause, "; in function%s %s%s", plural(fault->functions->len), functions,
			fault->more_functions ? ", and others not searched for" : "");
	return g_string_free(cause, FALSE);
}

char *wording_repair(const Repair *repair)
{
	if (repair->steps->len)
		return strings_join(repair->steps, "; ");
	return g_strdup(repair->output_mends->len ? "mend the output"
						  : "run the same command again");
}

char *wording_mends(const Repair *repair)
{
	g_autoptr(Strings) subjects = strings_new();
	for (guint i = 0; i < repair->mends->len; i++)
		strings_add(subjects, mend_named(repair->mends->pdata[i])->subject);
	for (guint i = 0; i < repair->output_mends->len; i++)
		strings_add_unique(subjects,
				   output_mend_named(repair->output_mends->pdata[i])->subject);
	return subjects->len ? strings_join(subjects, ", ") : NULL;
}

char *wording_gain_kept(double gain_kept)
{
	/* Rounded down: 100% means all. */
	return isnan(gain_kept) ? NULL
				: g_strdup_printf("keeps %.1f%% of BOLT's gain",
						  floor(gain_kept * 1000) / 10);
}

char *wording_speedup(const Speedup *speedup)
{
	if (!speedup->rounds)
		return NULL;
	bool is_clear = speedup->low > 1 || speedup->high < 1;
	return g_strdup_printf(
		"%.3fx the input's speed (%.3fx to %.3fx with 95%% confidence, %u rounds)%s",
		speedup->median, speedup->low, speedup->high, speedup->rounds,
		is_clear ? "" : "; the difference is within the noise");
}

/* With two digits that count, and never with an exponent. */
static char *percentage(double share)
{
	int decimals = share > 0 ? (int)CLAMP(-floor(log10(share)) - 1, 0, 8) : 0;
	return g_strdup_printf("%.*f%%", decimals, 100 * share);
}

char *wording_demands(const Strings *lost)
{
	g_autofree char *demands = strings_join(lost, " and ");
	return g_strconcat("gives up ", demands, NULL);
}

char *wording_cost(const Outcome *outcome)
{
	const Loss *loss = &outcome->repair->loss;
	g_autoptr(Strings) parts = strings_new();
	if (loss->cost.needs_allow & ALLOW_DEBUG_INFO)
		strings_add(parts, "the output has no debug info");
	if (loss->demands->len)
		g_ptr_array_add(parts, wording_demands(loss->demands));
	strings_add_all(parts, loss->input_losses);

	g_autofree char *kept = wording_gain_kept(outcome->work_kept);
	if (!loss->changes_counts && !loss->unmeasured->len) {
		if (!loss->input_losses->len)
			strings_add(parts, "no optimization is lost");
	} else if (kept) {
		strings_addf(parts, "%s%s", kept,
			     outcome->is_recorded ? " when it was recorded" : "");
	} else if (outcome->is_recorded) {
		strings_add(parts,
			    "unmeasured: the recorded repair has no figure that sees layout");
	} else {
		strings_add(
			parts,
			"unmeasured: BOLT printed no counts of the full command to compare with");
	}

	g_autofree char *unmeasured = strings_join(loss->unmeasured, " and ");
	if (*unmeasured)
		strings_addf(parts, "loses %s", unmeasured);
	const Footprints *footprints = outcome_footprints(outcome);
	if (footprints && (loss->changes_counts || *unmeasured))
		strings_addf(parts,
			     "the hot code takes %" PRIu64 " cache line%s on %" PRIu64
			     " page%s (the input's: %" PRIu64 " on %" PRIu64 ")",
			     footprints->output.lines, plural(footprints->output.lines),
			     footprints->output.pages, plural(footprints->output.pages),
			     footprints->input.lines, footprints->input.pages);
	g_autofree char *share =
		isnan(loss->skipped_share) ? NULL : percentage(loss->skipped_share);
	if (share)
		strings_addf(parts, "the skipped code has %s of the samples", share);
	return strings_join(parts, "; ");
}

char *wording_tool(const Outcome *outcome)
{
	const Program *bolt = outcome->bolt;
	const char *known = outcome->command->tool->name;
	g_autofree char *name = g_path_get_basename(known ? known : bolt->name);
	return g_strconcat(name, bolt->version ? " " : NULL, bolt->version, NULL);
}
