#include "job/bench.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "process/signals.h"
#include "run/tester.h"
#include "support/error.h"
#include "support/files.h"

/* Six rounds are the fewest whose extremes hold the median with 95% confidence. */
enum { LEAST_ROUNDS = 6, MOST_ROUNDS = 30 };
#define ENOUGH_SECONDS 20.0

static int compare_numbers(const void *left, const void *right)
{
	double a = *(const double *)left, b = *(const double *)right;
	return (a > b) - (a < b);
}

static double sort_to_median(double *values, unsigned count)
{
	qsort(values, count, sizeof *values, compare_numbers);
	return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

/* How many values at each end lie outside the median's 95% interval, by the sign test. */
static unsigned count_outliers(unsigned count)
{
	double chance = ldexp(1, -(int)count), tail = chance;
	for (unsigned outliers = 0;; outliers++) {
		chance *= (double)(count - outliers) / (outliers + 1);
		tail += chance;
		if (tail > 0.025)
			return outliers;
	}
}

Speedup bench_summarize(double *input, double *output, unsigned rounds)
{
	g_autofree double *ratios = g_new(double, rounds);
	for (unsigned i = 0; i < rounds; i++)
		ratios[i] = input[i] / output[i];
	double median = sort_to_median(ratios, rounds);
	unsigned outliers = count_outliers(rounds);
	return (Speedup){rounds,
			 median,
			 ratios[outliers],
			 ratios[rounds - 1 - outliers],
			 sort_to_median(input, rounds),
			 sort_to_median(output, rounds)};
}

static bool can_be_timed(const Outcome *outcome, GError **error)
{
	const Command *command = outcome->command;
	if (!strstr(outcome->settings->bench, "{}"))
		return fail(error, "it has no {}; write {} in place of the binary's name");
	if (tester_is_above())
		return fail(error, "this build was started by a test or a benchmark");
	if (arguments_enable(command->arguments, "instrument"))
		return fail(error, "an instrumented output would add to the profile");
	if (!g_file_test(command->output, G_FILE_TEST_IS_REGULAR))
		return fail(error, "the output is not a regular file");
	return !file_is_same(command->input, command->output) ||
	       fail(error, "the output has replaced the input");
}

static bool time_rounds(Outcome *outcome, Tester *tester, GError **error)
{
	const Session *session = outcome->session;
	const char *binaries[] = {outcome->command->input, outcome->command->output};
	double seconds[2][MOST_ROUNDS], spent = 0;
	if (!tester_prepare_timing(tester, session, error))
		return false;

	unsigned round = 0;
	for (; round < MOST_ROUNDS && (round < LEAST_ROUNDS || spent < ENOUGH_SECONDS); round++) {
		/* Each goes first in turn, so that a drift of the machine favours neither. */
		for (unsigned turn = 0; turn < 2; turn++) {
			unsigned side = (round + turn) % 2;
			if (!tester_time(tester, session, binaries[side], &seconds[side][round],
					 error))
				return false;
			spent += seconds[side][round];
		}
	}
	outcome->speedup = bench_summarize(seconds[0], seconds[1], round);
	return true;
}

void bench_run(Outcome *outcome)
{
	if (!outcome->settings->bench || outcome->mode != MODE_DROP_IN || !outcome->file ||
	    !outcome->session->writes_binary)
		return;
	g_autoptr(GError) error = NULL;
	Tester tester = {.is_timing = true};
	if (!can_be_timed(outcome, &error) || !time_rounds(outcome, &tester, &error))
		outcome_warn(outcome, BENCH_WARNING, "--guard-bench measured nothing: %s",
			     signals_interrupted() || !error ? "interrupted" : error->message);
	test_site_clear(&tester.site);
}
