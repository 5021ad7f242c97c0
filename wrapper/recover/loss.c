#include "recover/loss.h"

#include <math.h>

bool flag_is_worthless(const Rig *rig, const Argument *flag)
{
	unsigned machine = rig->facts ? rig->facts->machine : 0;
	unsigned x86_only = X86_ONLY | (rig->bolt->major < 20 ? X86_ONLY_BEFORE_20 : 0);
	return (flag->traits & INERT) ||
	       ((flag->traits & x86_only) && machine && machine != EM_X86_64);
}

static void weigh_flags(const Rig *rig, const Config *config, Loss *loss)
{
	g_autoptr(Arguments) removed = config_removed(config, rig->command);
	g_autoptr(Arguments) added = config_added(config, rig->command);
	for (guint i = 0; i < removed->len; i++) {
		const Argument *flag = removed->pdata[i];
		if (flag->overridden_by || flag_is_worthless(rig, flag))
			continue;
		loss->flag_changes++;
		loss->unmeasured += flag->traits & UNMEASURED ? 2 : 0;
		loss->debug_info |= (flag->traits & KEEPS_DEBUG_INFO) && argument_is_on(flag);
	}
	for (guint i = 0; i < added->len; i++) {
		const Argument *flag = added->pdata[i];
		const Argument *given = argument_as_given(flag);
		if (flag_is_worthless(rig, given))
			continue;
		loss->flag_changes++;
		if (given->traits & UNMEASURED)
			loss->unmeasured =
				flag->origin ? loss->unmeasured - 1 : loss->unmeasured + 2;
	}
}

static void weigh_functions(const Facts *facts, const Config *config, Loss *loss)
{
	double total = 0, skipped = 0;
	unsigned profiled = 0, skipped_profiled = 0;
	for (guint i = 0; i < facts->functions->len; i++) {
		total += (double)facts_function(facts, i)->samples;
		profiled += facts_function(facts, i)->samples > 0;
	}
	for (guint i = 0, index = 0; i < config->skipped->len; i++) {
		if (!facts_find(facts, config->skipped->pdata[i], &index))
			continue;
		skipped += (double)facts_function(facts, index)->samples;
		skipped_profiled += facts_function(facts, index)->samples > 0;
	}
	loss->skipped_share = total > 0 ? skipped / total : NAN;
	loss->skips_everything =
		profiled ? skipped_profiled == profiled : loss->skipped >= facts->functions->len;
}

Loss loss_of(const Rig *rig, const Config *config, double gain)
{
	Loss loss = {.gain = gain, .skipped = config->skipped->len, .skipped_share = NAN};
	weigh_flags(rig, config, &loss);
	if (rig->facts && loss.skipped)
		weigh_functions(rig->facts, config, &loss);
	return loss;
}

static bool skips_instead_of_unmeasured(const Loss *a, const Loss *b)
{
	return a->unmeasured < b->unmeasured && a->flag_changes < b->flag_changes;
}

bool loss_is_less(const Loss *a, const Loss *b)
{
	if (skips_instead_of_unmeasured(a, b) || skips_instead_of_unmeasured(b, a))
		return a->unmeasured < b->unmeasured;
	if (a->gain > b->gain || a->gain < b->gain)
		return a->gain > b->gain;
	if (a->unmeasured != b->unmeasured)
		return a->unmeasured < b->unmeasured;
	/* A tie goes to skipping, unless that takes most of the profile out of the layout too. */
	bool a_skips_most = a->skipped_share > 0.5, b_skips_most = b->skipped_share > 0.5;
	if (a_skips_most != b_skips_most)
		return b_skips_most;
	if (a->flag_changes != b->flag_changes)
		return a->flag_changes < b->flag_changes;
	return a->skipped < b->skipped;
}
