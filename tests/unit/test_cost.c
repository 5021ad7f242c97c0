#include "unit.h"

#include "job/bench.h"

static void the_spread_is_the_interval_of_the_median(void **state G_GNUC_UNUSED)
{
	double input[30], output[30];
	for (unsigned i = 0; i < 30; i++) {
		input[i] = 2.0 * (30 - i);
		output[i] = 2;
	}
	Speedup many = bench_summarize(input, output, 30);
	assert_true(many.median == 15.5 && many.low == 10 && many.high == 21);
	assert_true(many.input_seconds == 31 && many.output_seconds == 2);

	Speedup few = bench_summarize(input, output, 6);
	assert_true(few.median == 3.5 && few.low == 1 && few.high == 6);
}

static void only_code_beyond_the_cache_is_ranked_by_its_footprint(void **state G_GNUC_UNUSED)
{
	g_autoptr(GPtrArray) none = g_ptr_array_new();
	Footprints footprints = {{CACHED_LINES, .instructions = 100}, {1, .instructions = 60}};
	assert_int_equal(cost_measured(none, NULL, 7, NULL).gain, 7);
	assert_int_equal(cost_measured(none, NULL, 7, &footprints).gain, 7);
	footprints.input.lines++;
	assert_int_equal(cost_measured(none, NULL, 7, &footprints).gain, 40);
	footprints.output.line_misses++;
	assert_true(cost_measured(none, NULL, 7, &footprints).gain < 39);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_spread_is_the_interval_of_the_median),
		cmocka_unit_test(only_code_beyond_the_cache_is_ranked_by_its_footprint),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
