#include "plan/cost.h"

#include <math.h>

int cost_compare(const Cost *a, const Cost *b)
{
	const int64_t fields[][2] = {
		{a->needs_allow, b->needs_allow},
		{a->layout_lost, b->layout_lost},
		{b->gain, a->gain},
		{a->skips_most, b->skips_most},
		{a->flag_changes, b->flag_changes},
		{a->skipped, b->skipped},
	};
	for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
		if (fields[i][0] != fields[i][1])
			return fields[i][0] < fields[i][1] ? -1 : 1;
	return 0;
}

static void weigh_skipped_share(const Facts *facts, Loss *loss)
{
	double samples = 0;
	unsigned profiled = 0;
	for (guint i = 0; i < facts->functions->len; i++) {
		samples += (double)facts_function(facts, i)->samples;
		profiled += facts_function(facts, i)->samples > 0;
	}
	loss->skipped_share = samples > 0 ? loss->skipped_samples / samples : NAN;
	loss->cost.skips_most = loss->skipped_share > 0.5;
	loss->skips_everything = profiled ? loss->skipped_profiled >= profiled
					  : loss->cost.skipped >= facts->functions->len;
}

Loss loss_of(const Changes *changes, const Facts *facts, int64_t gain)
{
	Loss loss = {.cost.gain = gain,
		     .unmeasured = strings_new(),
		     .input_losses = strings_new(),
		     .skipped_share = NAN};
	for (guint i = 0; i < changes->len; i++) {
		const Change *change = changes->pdata[i];
		change->kind->weigh(change, facts, &loss);
	}
	if (facts && loss.cost.skipped)
		weigh_skipped_share(facts, &loss);
	return loss;
}

void loss_clear(Loss *loss)
{
	g_ptr_array_unref(loss->unmeasured);
	g_ptr_array_unref(loss->input_losses);
}

Cost cost_of(const Changes *changes, const Facts *facts, int64_t gain)
{
	g_auto(Loss) loss = loss_of(changes, facts, gain);
	return loss.cost;
}

double gain_share(int64_t gain, int64_t full_gain)
{
	if (gain == GAIN_UNKNOWN || full_gain == GAIN_UNKNOWN)
		return NAN;
	if (gain >= full_gain)
		return 1;
	return gain > 0 ? (double)gain / (double)full_gain : 0;
}
