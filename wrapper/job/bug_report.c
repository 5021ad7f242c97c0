#include "job/bug_report.h"

#include "diagnose/function_cause.h"
#include "reduce/reduce.h"
#include "repair/respelling.h"
#include "run/copies.h"

enum { RUNS_ALLOWED = 200, SETS_LISTED = 8 };

static bool selects_functions(const Argument *argument)
{
	return argument->traits & (SKIPS_FUNCTIONS | PICKS_FUNCTIONS);
}

static bool is_profile(const Argument *argument)
{
	return g_str_equal(argument->name, "data");
}

static bool can_be_probed(const Diagnosis *diagnosis, const Fault *fault)
{
	return !fault->flaky && diagnosis->session->facts && fault->failure->blame == BLAME_BOLT;
}

/* The plan without some arguments if it fails the same way, else a reference to it. */
static Plan *drop_if_spared(const Diagnosis *diagnosis, const Fault *fault, const Plan *longer,
			    bool (*is_dropped)(const Argument *))
{
	g_autoptr(Changes) drops = changes_new();
	for (guint i = 0; i < longer->arguments->len; i++)
		if (is_dropped(longer->arguments->pdata[i]))
			g_ptr_array_add(drops, change_dropping(longer->arguments->pdata[i]));
	g_autoptr(Plan) base =
		plan_without(longer, is_dropped == selects_functions ? &skips_functions : NULL);
	g_autoptr(Plan) shorter = plan_with(base, drops);

	bool differs = drops->len || shorter->skipped->len < longer->skipped->len;
	bool spared = differs && can_be_probed(diagnosis, fault) &&
		      diagnosis_ask(diagnosis, fault, shorter) == VERDICT_SAME;
	return plan_ref(spared ? shorter : longer);
}

static Plan *cause_on_all_functions(const Diagnosis *diagnosis, const Fault *fault)
{
	g_autoptr(Plan) cause = fault->flaky ? plan_ref(fault->plan) : fault_cause_plan(fault);
	return drop_if_spared(diagnosis, fault, cause, selects_functions);
}

/* The search goes on in a twin, so that the fault still names the functions of its repair. */
static GPtrArray *sets_that_fail(const Diagnosis *diagnosis, const Fault *fault, bool wants_all)
{
	Fault *twin = fault_new(fault->failure, fault->plan, fault->previous);
	g_ptr_array_add(diagnosis->faults, twin);
	g_ptr_array_extend(twin->flags, fault->flags, NULL, NULL);
	strings_add_all(twin->functions, fault->functions);
	twin->verification = fault->verification ? verification_ref(fault->verification) : NULL;
	twin->no_scan = fault->no_scan;
	twin->needs_skip_lists = fault->needs_skip_lists;
	function_cause_find(diagnosis, twin,
			    (FunctionQuest){RUNS_ALLOWED, SETS_LISTED, .wants_any = !wants_all});
	function_sets_find(diagnosis, twin, wants_all ? SETS_LISTED : 1);
	return twin->function_sets;
}

static void find_function_sets(const Diagnosis *diagnosis, Fault *fault, bool wants_all)
{
	bool may_have_some = fault->functions->len || fault->failure->is_mended ||
			     (fault->flaw && fault->flags->len);
	if (fault->function_sets->len || !may_have_some || !can_be_probed(diagnosis, fault))
		return;
	const GPtrArray *sets = sets_that_fail(diagnosis, fault, wants_all);
	for (guint i = 0; i < sets->len; i++)
		g_ptr_array_add(fault->function_sets, g_ptr_array_ref(sets->pdata[i]));
}

/* Those that the fault needs; if it needs none, any one keeps the profile valid. */
static Strings *functions_to_keep(const Diagnosis *diagnosis, const Fault *fault)
{
	const GPtrArray *sets = fault->function_sets->len ? fault->function_sets
							  : sets_that_fail(diagnosis, fault, false);
	if (sets->len)
		return g_ptr_array_ref(sets->pdata[0]);
	const Facts *facts = diagnosis->session->facts;
	Strings *hottest = strings_new();
	if (facts->functions->len)
		strings_add(hottest, facts_name(facts, 0));
	return hottest;
}

/* For inputs that stay whole. */
static void cut_profile(const Diagnosis *diagnosis, const Fault *fault, const Strings *functions,
			Reproducer *reproducer)
{
	const Session *session = diagnosis->session;
	ReducedFiles *files = &reproducer->given->files;
	if (!files->profile || profile_format(files->profile) != PROFILE_FDATA ||
	    facts_flaw(session->facts, profile_mend.id))
		return;
	Request probe = diagnosis_probe(diagnosis, fault, reproducer->plan);
	g_autofree char *cut = copies_cut_profile(session, functions, NULL);
	probe.binary = files->binary;
	probe.profile = cut;
	if (cut && trial_verdict(scheduler_run(diagnosis->scheduler, probe), fault->failure) ==
			   VERDICT_SAME)
		text_set(&files->profile, cut);
}

static Reproducer *prepare_bundle(const Diagnosis *diagnosis, const Fault *fault)
{
	const Session *session = diagnosis->session;
	bool is_probed = can_be_probed(diagnosis, fault);
	g_autoptr(Plan) cause = cause_on_all_functions(diagnosis, fault);
	g_autoptr(Plan) unmended = plan_without(cause, &mends_input);
	bool needs_mends = cause->mends->len && is_probed &&
			   diagnosis_ask(diagnosis, fault, unmended) != VERDICT_SAME;
	g_autoptr(Strings) functions =
		is_probed ? functions_to_keep(diagnosis, fault) : strings_new();
	Reproducer *reproducer =
		reproducer_new(session, fault, needs_mends ? cause : unmended, functions);

	/* A reduced binary does not run, so no test can judge it. */
	if (session->facts && !fault->flaky && !fault->failure->by_test &&
	    !session->settings->never_reduces)
		reproducer_reduce(reproducer, diagnosis, fault);
	scheduler_allow_runs(diagnosis->scheduler, RUNS_ALLOWED);
	if (is_probed && !reproducer->is_reduced)
		cut_profile(diagnosis, fault, functions, reproducer);
	reproducer_describe(reproducer, diagnosis);
	return reproducer;
}

static void try_other_bolts(const Diagnosis *diagnosis, Outcome *outcome)
{
	const Session *session = diagnosis->session;
	g_autoptr(Plan) own = plan_new(session->command);
	g_autoptr(GPtrArray) bolts = program_installed_bolts();
	g_autoptr(GPtrArray) trials = g_ptr_array_new();
	for (guint i = 0; i < bolts->len; i++) {
		const Program *bolt = bolts->pdata[i];
		g_autoptr(Changes) respellings =
			respellings_for_version(session->command, bolt->major);
		g_autoptr(Plan) plan = plan_with(own, respellings);
		Request request = {&candidate_run, plan, true, .bolt = bolt};
		if (!g_str_equal(bolt->real_path, session->bolt->real_path))
			g_ptr_array_add(trials,
					(gpointer)scheduler_trial(diagnosis->scheduler, request));
	}

	for (guint i = 0; i < trials->len; i++) {
		const Trial *trial =
			scheduler_await(diagnosis->scheduler, trials->pdata[i], trials);
		if (trial->state != TRIAL_DONE)
			break;
		const Failure *failure = trial->failure;
		OtherBolt other = {g_strdup(trial->bolt->name), trial->bolt->major,
				   failure ? g_strdup_printf("%s: %s", kind_id(failure->kind),
							     failure->message)
					   : NULL};
		g_array_append_val(outcome->other_bolts, other);
	}
	scheduler_end_guesses(diagnosis->scheduler); /* They refer to `bolts`. */
}

void bug_report_prepare(const Diagnosis *diagnosis, Outcome *outcome)
{
	bool bisects = outcome->mode == MODE_BISECT;
	if (!outcome->faults->len)
		return;
	scheduler_allow_runs(diagnosis->scheduler, RUNS_ALLOWED);

	for (guint i = 0; bisects && i < outcome->faults->len; i++) {
		Fault *fault = outcome->faults->pdata[i];
		g_autoptr(Plan) plan = cause_on_all_functions(diagnosis, fault);
		fault->shortest = drop_if_spared(diagnosis, fault, plan, is_profile);
	}
	for (guint i = 0; outcome->mode != MODE_DROP_IN && i < outcome->faults->len; i++)
		find_function_sets(diagnosis, outcome->faults->pdata[i], bisects);
	if (outcome->settings->bundle)
		outcome->reproducer = prepare_bundle(diagnosis, outcome->faults->pdata[0]);
	if (bisects && outcome->facts)
		try_other_bolts(diagnosis, outcome);
}
