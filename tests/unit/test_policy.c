/* The choice of a repair, with a formula in BOLT's place. */
#include <math.h>

#include "repair/repair.h"
#include "repair/rescue.h"
#include "tests/unit/formula.h"

#define FLAGS                                                                                      \
	"-update-debug-sections -reorder-blocks=ext-tsp -icf=1 -inline-all -split-eh -inline-ap"

enum { FUNCTIONS = 1000 };

/* A crash in every `spacing`th function from `first` on, and a miscompile of `folded`. */
typedef struct {
	unsigned first, spacing, count;
	int folded;
} Faults;

/* Each function gains 9 from its layout and 1 from inlining. */
static Failure *like_cpython(const Formula *formula, Trial *trial)
{
	const Faults *faults = formula->data;
	trial->gain = 0;
	for (guint i = 0; i < FUNCTIONS; i++)
		if (processes(formula, trial, i))
			trial->gain += 9 * has(trial, "-reorder-blocks=ext-tsp") +
				       has(trial, "-inline-all");

	bool inlines = has(trial, "-inline-all") || has(trial, "-inline-small-functions");
	for (unsigned i = 0; inlines && has(trial, "-update-debug-sections") && i < faults->count;
	     i++)
		if (processes(formula, trial, faults->first + i * faults->spacing))
			return crash("line table");
	bool folds = faults->folded >= 0 && has(trial, "-icf=1") &&
		     processes(formula, trial, (guint)faults->folded);
	return folds ? failed_test() : NULL;
}

typedef struct {
	char *repair, *causes;
	double gain_kept;
	Tally tally;
	unsigned asked_until_plan;
} Found;

static void found_clear(Found *found)
{
	g_free(found->repair);
	g_free(found->causes);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Found, found_clear)

static void note_first_plan(void *context, const Diagnosis *diagnosis,
			    const Trial *verified G_GNUC_UNUSED, unsigned runs_left G_GNUC_UNUSED)
{
	Found *found = context;
	if (found->asked_until_plan)
		return;
	found->asked_until_plan = scheduler_tally(diagnosis->scheduler).asked;
	if (diagnosis->session->settings->budget)
		scheduler_set_deadline(diagnosis->scheduler, 1e-9);
}

/* A budget here runs out as soon as there is a plan. */
static Found search(Formula *formula, Effort effort)
{
	Found found = {0};
	g_autoptr(Scheduler) scheduler = formula_scheduler(formula);
	g_autoptr(Diagnosis) diagnosis = diagnosis_new(&formula->session, scheduler);
	g_autoptr(Plan) own = plan_new(formula->command);
	const Trial *failed = scheduler_run(scheduler, (Request){&own_run, .plan = own});
	assert_non_null(failed->failure);
	g_auto(Rescue) rescue = rescue_search(diagnosis, failed, effort,
					      (RescueObserver){NULL, note_first_plan, &found});

	g_autoptr(Strings) causes = strings_new();
	for (guint i = 0; i < rescue.faults->len; i++) {
		g_autoptr(Strings) flags = fault_flag_texts(rescue.faults->pdata[i]);
		g_ptr_array_add(causes, strings_join(flags, " "));
	}
	g_autoptr(Repair) repair =
		rescue.trial ? repair_new(rescue.trial, formula->facts, diagnosis->full_gain)
			     : NULL;
	found.causes = strings_join(causes, "; ");
	found.repair = repair ? strings_join(repair->steps, "; ") : g_strdup("none");
	found.gain_kept = repair ? repair->gain_kept : NAN;
	found.tally = scheduler_tally(scheduler);
	return found;
}

static Formula *cpython_with(const Faults *faults, double megabytes)
{
	Formula *formula = formula_new(FLAGS, FUNCTIONS, like_cpython);
	formula->data = faults;
	formula->session.input_megabytes = megabytes;
	return formula;
}

static void a_few_culprits_are_skipped(void **state G_GNUC_UNUSED)
{
	g_autoptr(Formula) formula = cpython_with(&(Faults){100, 301, 3, 77}, 1);
	g_auto(Found) found = search(formula, EFFORT_THOROUGH);
	assert_string_equal(found.causes, "-update-debug-sections -inline-all; -icf=1");
	assert_string_equal(found.repair, "skip functions f100, f401, f702; skip function f77");
	assert_true(found.gain_kept == 0.996 && !found.tally.cut_short);
	assert_in_range(found.asked_until_plan, 1, 10);
}

static void a_crowd_is_seen_early_and_its_flag_goes(void **state G_GNUC_UNUSED)
{
	g_autoptr(Formula) formula = cpython_with(&(Faults){5, 13, 60, -1}, 1);
	g_auto(Found) found = search(formula, EFFORT_THOROUGH);
	assert_string_equal(found.repair, "remove -inline-all");
	assert_in_range(found.tally.asked, 1, 20);
}

static void a_small_stake_is_not_worth_dear_runs(void **state G_GNUC_UNUSED)
{
	g_autoptr(Formula) formula = cpython_with(&(Faults){100, 1, 1, 77}, 40);
	g_auto(Found) found = search(formula, EFFORT_THOROUGH);
	assert_string_equal(found.causes, "-update-debug-sections -inline-all; -icf=1");
	assert_string_equal(found.repair, "skip function f100; remove -icf=1");
}

static void a_cut_search_has_a_plan_for_every_fault(void **state G_GNUC_UNUSED)
{
	g_autoptr(Formula) formula = cpython_with(&(Faults){100, 1, 1, 77}, 1);
	formula->settings.budget = 1;
	g_auto(Found) found = search(formula, EFFORT_THOROUGH);
	assert_string_equal(found.repair, "remove -inline-all; remove -icf=1");
	assert_true(found.gain_kept == 0.9 && found.tally.cut_short);
}

static Failure *always_with_debug_info(const Formula *formula, Trial *trial)
{
	for (guint i = 0; has(trial, "-update-debug-sections") && i < FUNCTIONS; i += 3)
		if (processes(formula, trial, i))
			return crash("everywhere");
	return NULL;
}

static void a_hopeless_search_ends_in_the_last_resort(void **state G_GNUC_UNUSED)
{
	g_autoptr(Formula) formula = formula_new(FLAGS, FUNCTIONS, always_with_debug_info);
	formula->session.input_megabytes = 50;
	g_auto(Found) found = search(formula, EFFORT_THOROUGH);
	assert_string_equal(found.repair, "remove -update-debug-sections");
	assert_in_range(found.tally.asked, 1, 40);
}

static void the_repair_depends_on_neither_jobs_nor_timing(void **state G_GNUC_UNUSED)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(11);
	for (int round = 0; round < 12; round++) {
		Faults faults = {g_rand_int(random) % 100, 1 + g_rand_int(random) % 29,
				 1U << g_rand_int(random) % 6,
				 g_rand_int_range(random, -300, FUNCTIONS)};
		g_autoptr(Formula) formula =
			cpython_with(&faults, g_rand_double_range(random, 0, 30));
		g_auto(Found) serial = search(formula, EFFORT_THOROUGH);
		assert_true(serial.gain_kept >= 0.89);
		for (formula->width = 2; formula->width <= 8; formula->width *= 4) {
			g_auto(Found) parallel = search(formula, EFFORT_THOROUGH);
			assert_string_equal(parallel.repair, serial.repair);
			assert_string_equal(parallel.causes, serial.causes);
			assert_int_equal(parallel.tally.asked, serial.tally.asked);
		}
	}
}

/* From few values, so that ties in the first fields are common. */
static Cost random_cost(GRand *random)
{
	static const int64_t gains[] = {GAIN_UNKNOWN, -5, 0, 7, INT64_MAX};
	return (Cost){g_rand_int(random) % 2,	   g_rand_int(random) % 2,
		      g_rand_int(random) % 2 * 10, gains[g_rand_int(random) % G_N_ELEMENTS(gains)],
		      g_rand_boolean(random),	   g_rand_int(random) % 2,
		      g_rand_int(random) % 2};
}

static void cost_is_a_total_order(void **state G_GNUC_UNUSED)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(12);
	for (int round = 0; round < 200000; round++) {
		Cost a = random_cost(random), b = random_cost(random), c = random_cost(random);
		bool is_equal = a.needs_allow == b.needs_allow &&
				a.demands_lost == b.demands_lost &&
				a.layout_lost == b.layout_lost && a.gain == b.gain &&
				a.skips_most == b.skips_most && a.flag_changes == b.flag_changes &&
				a.skipped == b.skipped;
		assert_true(cost_compare(&a, &b) == -cost_compare(&b, &a));
		assert_true((cost_compare(&a, &b) == 0) == is_equal);
		if (cost_compare(&a, &b) <= 0 && cost_compare(&b, &c) <= 0)
			assert_true(cost_compare(&a, &c) <= 0);
	}
}

static void the_share_of_the_gain_is_between_nothing_and_all(void **state G_GNUC_UNUSED)
{
	assert_true(gain_share(160, 100) == 1 && gain_share(25, 100) == 0.25);
	assert_true(gain_share(-3, 100) == 0 && gain_share(0, 0) == 1 && gain_share(-9, -5) == 0);
	assert_true(isnan(gain_share(GAIN_UNKNOWN, 100)) && isnan(gain_share(5, GAIN_UNKNOWN)));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_few_culprits_are_skipped),
		cmocka_unit_test(a_crowd_is_seen_early_and_its_flag_goes),
		cmocka_unit_test(a_small_stake_is_not_worth_dear_runs),
		cmocka_unit_test(a_cut_search_has_a_plan_for_every_fault),
		cmocka_unit_test(a_hopeless_search_ends_in_the_last_resort),
		cmocka_unit_test(the_repair_depends_on_neither_jobs_nor_timing),
		cmocka_unit_test(cost_is_a_total_order),
		cmocka_unit_test(the_share_of_the_gain_is_between_nothing_and_all),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
