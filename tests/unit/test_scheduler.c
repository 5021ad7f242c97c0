/* The scheduler, with a formula in BOLT's place. */
#include "support/clock.h"
#include "tests/unit/formula.h"

#define FLAGS "-a -c -d -e -f -g"

/* The plan that lacks one flag, by its place among the six. */
static const Trial *without(const Formula *formula, Scheduler *scheduler, guint place)
{
	const Arguments *arguments = formula->command->arguments;
	g_autoptr(Plan) own = plan_new(formula->command);
	g_autoptr(Plan) plan = plan_with_one(own, change_dropping(arguments->pdata[3 + place]));
	return scheduler_trial(scheduler, (Request){&candidate_run, .plan = plan});
}

static GPtrArray *all_six(const Formula *formula, Scheduler *scheduler)
{
	GPtrArray *trials = g_ptr_array_new();
	for (guint i = 0; i < 6; i++)
		g_ptr_array_add(trials, (gpointer)without(formula, scheduler, i));
	return trials;
}

static Failure *needs_a(const Formula *formula G_GNUC_UNUSED, Trial *trial)
{
	return has(trial, "-a") ? crash("a") : NULL;
}

static Failure *passes(const Formula *formula G_GNUC_UNUSED, Trial *trial G_GNUC_UNUSED)
{
	return NULL;
}

static Failure *fails_the_test(const Formula *formula G_GNUC_UNUSED, Trial *trial G_GNUC_UNUSED)
{
	return failed_test();
}

static Failure *times_out(const Formula *formula G_GNUC_UNUSED, Trial *trial G_GNUC_UNUSED)
{
	Failure *failure = crash("timeout");
	failure->by_accident = true;
	return failure;
}

/* Asks for all six in turn. Returns how many passed. */
static unsigned ask_all(Formula *formula, const char *journal_path, Tally *tally)
{
	g_autoptr(Records) journal = journal_path ? records_open(journal_path) : NULL;
	g_autoptr(Scheduler) scheduler = formula_scheduler(formula);
	scheduler_use_journal(scheduler, journal);
	g_autoptr(GPtrArray) trials = all_six(formula, scheduler);
	unsigned passed = 0;
	for (guint i = 0; i < trials->len; i++)
		passed += trial_passed(scheduler_await(scheduler, trials->pdata[i], trials));
	*tally = scheduler_tally(scheduler);
	return passed;
}

static void guesses_fill_the_slots_and_tests_run_alone(void **state G_GNUC_UNUSED)
{
	Tally tally;
	g_autoptr(Formula) formula = formula_new(FLAGS, 0, needs_a);
	formula->width = 3;
	assert_int_equal(ask_all(formula, NULL, &tally), 1);
	assert_int_equal(tally.runs, 6);
	assert_int_equal(formula->most_at_once, 3);
	assert_int_equal(formula->most_tests_at_once, 1);
}

static void a_guess_that_is_no_longer_likely_is_cancelled(void **state G_GNUC_UNUSED)
{
	g_autoptr(Formula) formula = formula_new(FLAGS, 0, needs_a);
	g_autoptr(Scheduler) scheduler = formula_scheduler(formula);
	g_autoptr(GPtrArray) trials = all_six(formula, scheduler);
	formula->width = 5;
	scheduler_await(scheduler, trials->pdata[0], trials);
	assert_true(formula->running->len > 0);
	scheduler_prefetch(scheduler, trials->pdata[5]);
	assert_ptr_equal(scheduler_await(scheduler, trials->pdata[5], NULL), trials->pdata[5]);
	assert_int_equal(formula->running->len, 0);
}

static void the_limit_counts_questions_and_not_guesses(void **state G_GNUC_UNUSED)
{
	for (unsigned width = 1; width <= 6; width++) {
		g_autoptr(Formula) formula = formula_new(FLAGS, 0, needs_a);
		g_autoptr(Scheduler) scheduler = formula_scheduler(formula);
		g_autoptr(GPtrArray) trials = all_six(formula, scheduler);
		formula->width = width;
		scheduler_allow_runs(scheduler, 4);
		for (guint i = 0; i < trials->len; i++)
			assert_int_equal(
				scheduler_await(scheduler, trials->pdata[i], trials)->state,
				i < 4 ? TRIAL_DONE : TRIAL_IDLE);
		assert_true(scheduler_tally(scheduler).cut_short);
		assert_true(trial_passed(scheduler_await(scheduler, trials->pdata[0], NULL)));
	}
}

static void a_real_run_is_exempt_from_the_limits(void **state G_GNUC_UNUSED)
{
	g_autoptr(Formula) formula = formula_new(FLAGS, 0, passes);
	g_autoptr(Scheduler) scheduler = formula_scheduler(formula);
	g_autoptr(Plan) own = plan_new(formula->command);
	scheduler_set_deadline(scheduler, now_seconds() - 1);
	assert_false(
		trial_passed(scheduler_run(scheduler, (Request){&candidate_run, .plan = own})));
	scheduler_allow_runs(scheduler, 0);
	assert_true(trial_passed(scheduler_run(scheduler, (Request){&final_run, .plan = own})));
	assert_true(scheduler_tally(scheduler).out_of_time);
}

static void the_journal_answers_all_but_accidents(void **state G_GNUC_UNUSED)
{
	Tally tally;
	g_autoptr(TempFile) journal = temp_file("", 0);
	g_autoptr(Formula) formula = formula_new(FLAGS, 0, times_out);
	assert_int_equal(ask_all(formula, journal, &tally), 0);
	formula->judge = needs_a;
	assert_int_equal(ask_all(formula, journal, &tally), 1);
	assert_int_equal(tally.runs, 6);
	formula->judge = passes;
	assert_int_equal(ask_all(formula, journal, &tally), 1);
	assert_int_equal(tally.runs, 0);
	assert_int_equal(tally.replayed, 6);
}

static void failures_of_the_test_count_once_one_has_come_again(void **state G_GNUC_UNUSED)
{
	Tally tally;
	g_autoptr(TempFile) journal = temp_file("", 0);
	g_autoptr(Formula) formula = formula_new(FLAGS, 0, fails_the_test);
	formula->width = 4;
	assert_int_equal(ask_all(formula, journal, &tally), 0);
	assert_int_equal(ask_all(formula, journal, &tally), 0);
	assert_int_equal(tally.runs, 1);
	formula->judge = passes;
	assert_int_equal(ask_all(formula, journal, &tally), 6);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(guesses_fill_the_slots_and_tests_run_alone),
		cmocka_unit_test(a_guess_that_is_no_longer_likely_is_cancelled),
		cmocka_unit_test(the_limit_counts_questions_and_not_guesses),
		cmocka_unit_test(a_real_run_is_exempt_from_the_limits),
		cmocka_unit_test(the_journal_answers_all_but_accidents),
		cmocka_unit_test(failures_of_the_test_count_once_one_has_come_again),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
