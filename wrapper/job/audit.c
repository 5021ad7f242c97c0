#include "job/audit.h"

#include "analysis/elf/check.h"
#include "bolt/function_names.h"
#include "process/call.h"

enum { ENTRIES_TRIED = 64, MOST_BYTES = 4096, STRIP_SECONDS = 600 };

/* Without the entry `dropped`; without all of them if that is NULL. */
static const Trial *trial_without(const Diagnosis *diagnosis, const Plan *base,
				  const Strings *entries, const char *dropped)
{
	g_autoptr(Changes) changes = changes_new();
	for (guint i = 0; i < base->arguments->len; i++)
		if (((const Argument *)base->arguments->pdata[i])->traits & SKIPS_FUNCTIONS)
			g_ptr_array_add(changes, change_dropping(base->arguments->pdata[i]));
	for (guint i = 0; dropped && i < entries->len; i++) {
		g_autofree char *word = g_strconcat("-skip-funcs=", entries->pdata[i], NULL);
		if (!g_str_equal(entries->pdata[i], dropped))
			g_ptr_array_add(changes,
					change_adding(command_make(base->command, word, NULL)));
	}
	g_autoptr(Plan) plan = plan_with(base, changes);
	return scheduler_trial(diagnosis->scheduler, diagnosis_candidate(diagnosis, plan));
}

static void audit_skips(const Diagnosis *diagnosis, const Trial *passed, Outcome *outcome)
{
	g_autoptr(Strings) entries =
		function_entries(passed->plan->arguments, SKIPS_FUNCTIONS, false);
	if (!entries->len)
		return;
	Scheduler *scheduler = diagnosis->scheduler;
	scheduler_allow_runs(scheduler, ENTRIES_TRIED + 1);
	bool none_needed = trial_passed(scheduler_await(
		scheduler, trial_without(diagnosis, passed->plan, entries, NULL), NULL));
	g_autoptr(GPtrArray) trials = g_ptr_array_new();
	for (guint i = 0; !none_needed && i < MIN(entries->len, ENTRIES_TRIED); i++)
		g_ptr_array_add(trials, (gpointer)trial_without(diagnosis, passed->plan, entries,
								entries->pdata[i]));

	/* Two entries may each cover the other, as a caller and its callee do. */
	const char *advice = none_needed ? "" : "; remove one entry at a time";
	const char *caveat =
		passed->tested ? "" : " (no test was given, so a miscompile would not show)";
	for (guint i = 0; i < entries->len; i++)
		if (none_needed ||
		    (i < trials->len &&
		     trial_passed(scheduler_await(scheduler, trials->pdata[i], trials))))
			outcome_warn(outcome, "unneeded-skip",
				     "the -skip-funcs entry %s is no longer needed: BOLT passes "
				     "without it%s%s",
				     (const char *)entries->pdata[i], advice, caveat);
}

/* How the second file differs when it is loaded, or "". */
static GVariant *compare_images(const void *data)
{
	char *const *paths = data;
	g_autoptr(GError) error = NULL;
	g_autoptr(ElfFile) before = elf_file_open(paths[0], &error);
	g_autoptr(ElfFile) after = before ? elf_file_open(paths[1], &error) : NULL;
	g_autofree char *defect =
		after ? elf_check_same_image(before, after) : g_strdup(error->message);
	return g_variant_new_bytestring(defect ? defect : "");
}

static void warn_of_strip(Outcome *outcome, const char *strip, const char *damage)
{
	const char *id = defect_id(DEFECT_STRIP_BREAKS_OUTPUT);
	outcome_warn(outcome, id,
		     "the output would not survive %s: afterwards %s. Do not strip it, or try "
		     "llvm-strip (https://github.com/llvm/llvm-project/issues/89336)",
		     strip, damage);

	Warning *warning = &g_array_index(outcome->warnings, Warning, outcome->warnings->len - 1);
	const Verification *shown = outcome->verification;
	for (guint i = 0; shown && i < shown->defects->len; i++)
		warning->repeats_finding |=
			verification_defect(shown, i)->kind == DEFECT_STRIP_BREAKS_OUTPUT;
}

static void audit_strip(const Session *session, const Trial *passed, Outcome *outcome)
{
	if (!passed->output || !session->writes_binary)
		return;
	ChildExit exit;
	const char *chosen = g_getenv("STRIP");
	char *strip = chosen && *chosen ? (char *)chosen : "strip";
	g_autofree char *stripped = g_build_filename(session->workspace->root, "stripped", NULL);
	ChildSpec spec = {.program = strip,
			  .argv = (char *[]){strip, "-o", stripped, passed->output, NULL},
			  .timeout = STRIP_SECONDS};
	g_autoptr(GString) said =
		supervisor_run(session->supervisor, &spec, MOST_BYTES, &exit, NULL);

	CallSpec comparison = {compare_images, (char *[]){passed->output, stripped}, "ay",
			       .timeout = STRIP_SECONDS};
	g_autoptr(Call) call =
		said && child_succeeded(&exit)
			? call_run(session->supervisor, &comparison, "compares", NULL)
			: NULL;
	GVariant *answer = call ? call_result(call)->answer : NULL;
	if (!answer)
		outcome_warn(
			outcome, "strip-not-checked",
			"%s could not process the output; to check that it survives stripping, set "
			"STRIP to the one that packaging uses",
			strip);
	else if (*g_variant_get_bytestring(answer))
		warn_of_strip(outcome, strip, g_variant_get_bytestring(answer));
}

void audit_run(const Diagnosis *diagnosis, const Trial *passed, Outcome *outcome)
{
	audit_strip(diagnosis->session, passed, outcome);
	audit_skips(diagnosis, passed, outcome);
}
