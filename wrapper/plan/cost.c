#include "plan/cost.h"

#include <math.h>

int cost_compare(const Cost *a, const Cost *b)
{
	const int64_t fields[][2] = {
		{a->needs_allow, b->needs_allow},
		{(int64_t)a->demands_lost, (int64_t)b->demands_lost},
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

static Loss loss_new(int64_t gain)
{
	return (Loss){.cost.gain = gain,
		      .unmeasured = strings_new(),
		      .input_losses = strings_new(),
		      .demands = strings_new(),
		      .skipped_share = NAN};
}

void loss_add_demand(Loss *loss, const Argument *demand, uint64_t functions, const char *where)
{
	g_autofree char *text = g_strconcat(demand->text, where, NULL);
	loss->cost.needs_allow |= ALLOW_DEMANDS;
	loss->cost.demands_lost += functions;
	strings_add_unique(loss->demands, text);
}

void loss_leave_functions(Loss *loss, const Facts *facts, uint64_t functions, const char *where)
{
	for (guint i = 0; facts && functions && i < facts->demands->len; i++) {
		const Argument *demand = facts->demands->pdata[i];
		if (demand->traits & IN_EACH_FUNCTION)
			loss_add_demand(loss, demand, functions, where);
	}
}

Loss loss_of(const Changes *changes, const Facts *facts, int64_t gain)
{
	Loss loss = loss_new(gain);
	for (guint i = 0; i < changes->len; i++) {
		const Change *change = changes->pdata[i];
		change->kind->weigh(change, facts, &loss);
	}
	if (facts && loss.cost.skipped)
		weigh_skipped_share(facts, &loss);
	return loss;
}

Loss loss_of_copy(const Facts *facts)
{
	Loss loss = loss_new(0);
	loss.cost.needs_allow = ALLOW_UNOPTIMIZED;
	for (guint i = 0; facts && i < facts->demands->len; i++) {
		const Argument *demand = facts->demands->pdata[i];
		if (argument_is_demand(demand) &&
		    (demand->traits & (NEEDS_REWRITE | IN_EACH_FUNCTION)))
			loss_add_demand(&loss, demand, ALL_FUNCTIONS, "");
	}
	return loss;
}

void loss_clear(Loss *loss)
{
	g_ptr_array_unref(loss->demands);
	g_ptr_array_unref(loss->unmeasured);
	g_ptr_array_unref(loss->input_losses);
}

Cost cost_of(const Changes *changes, const Facts *facts, int64_t gain)
{
	g_auto(Loss) loss = loss_of(changes, facts, gain);
	return loss.cost;
}

int64_t footprint_work(const Footprint *footprint)
{
	enum { LINE_MISS = 20, PAGE_MISS = 10 }; /* A hit in the next level of each. */
	uint64_t work = footprint->instructions + footprint->taken_branches +
			LINE_MISS * footprint->line_misses + PAGE_MISS * footprint->page_misses;
	return (int64_t)MIN(work, INT64_MAX);
}

int64_t work_saved(const Footprints *footprints)
{
	return footprints && footprints_can_rank(footprints)
		       ? footprint_work(&footprints->input) - footprint_work(&footprints->output)
		       : GAIN_UNKNOWN;
}

Cost cost_measured(const Changes *changes, const Facts *facts, int64_t gain,
		   const Footprints *footprints)
{
	g_auto(Loss) loss = loss_of(changes, facts, gain);
	if (work_saved(footprints) != GAIN_UNKNOWN) {
		loss.cost.layout_lost = loss.beyond_code;
		loss.cost.gain = work_saved(footprints);
	}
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

/* The command's own output may be missing, or measured short where it is not proved. */
static int64_t least_full_work(const Loss *loss, int64_t saved, FullGain full)
{
	bool is_counted = full.counted != GAIN_UNKNOWN && loss->cost.gain != GAIN_UNKNOWN;
	int64_t least = MAX(full.work, is_counted ? saved + MAX(full.counted - loss->cost.gain, 0)
						  : GAIN_UNKNOWN);
	if (full.work == GAIN_UNKNOWN && is_counted && loss->skipped_share < 1)
		least = MAX(least, (int64_t)MIN((double)saved / (1 - loss->skipped_share),
						(double)(INT64_MAX / 2)));
	return least;
}

double work_share(const Loss *loss, const Footprints *footprints, FullGain full)
{
	const double most_beside_a_loss = 0.999;
	if (loss->input_losses->len)
		return NAN;
	if (!loss->changes_counts && !loss->cost.layout_lost)
		return 1;
	int64_t saved = work_saved(footprints);
	bool is_measured = saved != GAIN_UNKNOWN;
	double share = is_measured ? gain_share(saved, least_full_work(loss, saved, full))
				   : gain_share(loss->cost.gain, full.counted);
	unsigned unseen = is_measured && full.work != GAIN_UNKNOWN ? loss->beyond_code
								   : loss->cost.layout_lost;
	share *= 1 - MIN(unseen, 1000) / 1000.0;
	return share > most_beside_a_loss && (loss->cost.flag_changes || loss->skipped_profiled)
		       ? most_beside_a_loss
		       : share;
}
