/* Seeded properties of the searches, with Boolean formulas in the place of BOLT. */
#include <math.h>

#include "search/search.h"
#include "tests/unit/unit.h"

enum { ROUNDS = 500, MOST_CAUSES = 4 };

/* Items are bits. It fails when all the items of any one cause are present. */
typedef struct {
	guint count;
	uint64_t causes[MOST_CAUSES];
	uint64_t needs, needed; /* With `needs` and without `needed` it fails in another way. */
	guint trials, stop_at;
} Formula;

static uint64_t bits_of(const Items *items)
{
	uint64_t bits = 0;
	for (guint i = 0; i < items->len; i++)
		bits |= UINT64_C(1) << items_at(items, i);
	return bits;
}

static Verdict evaluate(const Formula *formula, uint64_t bits)
{
	if ((bits & formula->needs) && !(bits & formula->needed))
		return VERDICT_OTHER;
	for (int i = 0; i < MOST_CAUSES; i++)
		if (formula->causes[i] && (bits & formula->causes[i]) == formula->causes[i])
			return VERDICT_SAME;
	return VERDICT_PASS;
}

static Verdict judge(void *context, const GPtrArray *batch)
{
	Formula *formula = context;
	return ++formula->trials == formula->stop_at ? VERDICT_UNJUDGED
						     : evaluate(formula, bits_of(batch->pdata[0]));
}

static uint64_t random_bits(GRand *random, guint count, int most)
{
	uint64_t bits = 0;
	for (int i = g_rand_int_range(random, 1, most + 1); i > 0; i--)
		bits |= UINT64_C(1) << g_rand_int_range(random, 0, (gint32)count);
	return bits;
}

static Formula random_formula(guint seed, int causes, int cause_size)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(seed);
	Formula formula = {.count = (guint)g_rand_int_range(random, 1, 61)};
	for (int i = 0; i < causes; i++)
		formula.causes[i] = random_bits(random, formula.count, cause_size);
	return formula;
}

static uint64_t minimize(Formula *formula, guint width, const Items *guess)
{
	Oracle oracle = {judge, formula, width, guess, false};
	g_autoptr(Items) all = items_range(formula->count);
	g_autoptr(Items) cause = search_minimize(&oracle, all);
	return bits_of(cause);
}

static void assert_minimal(const Formula *formula, uint64_t cause)
{
	assert_int_equal(evaluate(formula, cause), VERDICT_SAME);
	for (uint64_t bit = 1; bit; bit <<= 1)
		if (cause & bit)
			assert_int_not_equal(evaluate(formula, cause & ~bit), VERDICT_SAME);
}

static void finds_a_conjunction_in_few_trials(void **state G_GNUC_UNUSED)
{
	for (guint seed = 0; seed < ROUNDS; seed++) {
		Formula formula = random_formula(seed, 1, 3);
		assert_int_equal(minimize(&formula, 1, NULL), formula.causes[0]);
		int size = __builtin_popcountll(formula.causes[0]);
		assert_true(formula.trials <= size * (ceil(log2(formula.count + 1)) + 2));
	}
}

static void finds_one_of_a_disjunction(void **state G_GNUC_UNUSED)
{
	for (guint seed = 0; seed < ROUNDS; seed++) {
		Formula formula = random_formula(seed, 3, 1);
		uint64_t all = formula.causes[0] | formula.causes[1] | formula.causes[2];
		assert_int_equal(minimize(&formula, 1, NULL), all & -all);
	}
}

static void finds_a_minimal_one_of_several_causes(void **state G_GNUC_UNUSED)
{
	for (guint seed = 0; seed < ROUNDS; seed++) {
		Formula formula = random_formula(seed, MOST_CAUSES, 3);
		assert_minimal(&formula, minimize(&formula, 1, NULL));
	}
}

static void stays_on_the_failure_when_a_removal_makes_another(void **state G_GNUC_UNUSED)
{
	for (guint seed = 0; seed < ROUNDS; seed++) {
		g_autoptr(GRand) random = g_rand_new_with_seed(~seed);
		Formula formula = random_formula(seed, 2, 3);
		formula.needs = random_bits(random, formula.count, 2);
		formula.needed = random_bits(random, formula.count, 1);
		assert_minimal(&formula, minimize(&formula, 1, NULL));
	}
}

static Verdict always_fails(void *context G_GNUC_UNUSED, const GPtrArray *batch G_GNUC_UNUSED)
{
	return VERDICT_SAME;
}

static void blames_nothing_when_nothing_is_needed(void **state G_GNUC_UNUSED)
{
	Oracle oracle = {.judge = always_fails};
	g_autoptr(Items) all = items_range(15);
	g_autoptr(Items) cause = search_minimize(&oracle, all);
	assert_int_equal(cause->len, 0);
}

static void width_and_guess_do_not_change_the_answer(void **state G_GNUC_UNUSED)
{
	for (guint seed = 0; seed < ROUNDS; seed++) {
		Formula formula = random_formula(seed, 3, 3);
		g_autoptr(Items) guess = items_new();
		items_add(guess, seed % formula.count);
		items_add(guess, seed / 7 % formula.count);
		assert_int_equal(minimize(&formula, 8, guess), minimize(&formula, 1, NULL));
	}
}

static void a_right_guess_saves_trials(void **state G_GNUC_UNUSED)
{
	Formula blind = {.count = 60, .causes = {UINT64_C(1) << 41}}, guided = blind;
	g_autoptr(Items) guess = items_new();
	items_add(guess, 41);
	assert_int_equal(minimize(&guided, 1, guess), minimize(&blind, 1, NULL));
	assert_true(guided.trials + 3 <= blind.trials);
}

static void a_stopped_search_still_returns_a_failing_set(void **state G_GNUC_UNUSED)
{
	for (guint seed = 0; seed < ROUNDS; seed++) {
		Formula formula = random_formula(seed, 2, 3);
		formula.stop_at = seed % 12 + 1;
		assert_int_equal(evaluate(&formula, minimize(&formula, 1, NULL)), VERDICT_SAME);
		assert_true(formula.trials <= formula.stop_at);
	}
}

static void the_sieve_leaves_out_no_more_than_it_must(void **state G_GNUC_UNUSED)
{
	for (guint seed = 0; seed < ROUNDS; seed++) {
		Formula formula = random_formula(seed, MOST_CAUSES, 2);
		Oracle oracle = {judge, &formula, 2, NULL, false};
		g_auto(Sieve) sieve;
		sieve_init(&sieve);
		for (guint i = 0; i < formula.count; i++)
			items_add(sieve.rest, i);
		g_autoptr(Items) culprits = items_new();
		for (guint culprit; sieve_next(&sieve, &oracle, &culprit);)
			items_add(culprits, culprit);

		uint64_t kept = bits_of(sieve.kept);
		assert_int_equal(sieve.kept->len + culprits->len, formula.count);
		assert_int_equal(evaluate(&formula, kept), VERDICT_PASS);
		for (guint i = 0; i < culprits->len; i++)
			assert_int_equal(
				evaluate(&formula, kept | UINT64_C(1) << items_at(culprits, i)),
				VERDICT_SAME);
	}
}

static void reducing_keeps_just_a_cause_at_any_width(void **state G_GNUC_UNUSED)
{
	for (guint seed = 0; seed < ROUNDS; seed++)
		for (guint width = 1; width <= 4; width += 3) {
			Formula formula = random_formula(seed, 1, 20);
			Oracle oracle = {judge, &formula, width, NULL, false};
			g_autoptr(Items) all = items_range(formula.count);
			g_autoptr(Items) kept = search_reduce(&oracle, all);
			assert_int_equal(bits_of(kept), formula.causes[0]);
			assert_true(formula.trials <=
				    3 * (kept->len + 1) * g_bit_storage(all->len));
		}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(finds_a_conjunction_in_few_trials),
		cmocka_unit_test(finds_one_of_a_disjunction),
		cmocka_unit_test(finds_a_minimal_one_of_several_causes),
		cmocka_unit_test(stays_on_the_failure_when_a_removal_makes_another),
		cmocka_unit_test(blames_nothing_when_nothing_is_needed),
		cmocka_unit_test(width_and_guess_do_not_change_the_answer),
		cmocka_unit_test(a_right_guess_saves_trials),
		cmocka_unit_test(a_stopped_search_still_returns_a_failing_set),
		cmocka_unit_test(the_sieve_leaves_out_no_more_than_it_must),
		cmocka_unit_test(reducing_keeps_just_a_cause_at_any_width),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
