#include "recover/function_cause.h"

#include <math.h>

enum { FIRST_CHECKPOINT = 4, MOST_UNMEASURED = 32, MOST_FUNCTIONS = 400, HINTS_USED = 2 };

/* Groups of functions, each searched with those before it. Items are indices by heat. */
typedef enum { TIER_NAMED, TIER_HINTED, TIER_PROCESSED, TIER_REST, TIER_NONE } Tier;

static const Facts *facts_of(const Inquiry *inquiry)
{
	return inquiry->lab->rig.facts;
}

static int compare_items(gconstpointer left, gconstpointer right)
{
	guint a = *(const guint *)left, b = *(const guint *)right;
	return (a > b) - (a < b);
}

static Strings *names_of(const Inquiry *inquiry, const Items *items)
{
	g_autoptr(Items) sorted = g_array_copy((Items *)items);
	g_array_sort(sorted, compare_items);
	Strings *names = strings_new();
	for (guint i = 0; i < sorted->len; i++)
		strings_add(names, facts_name(facts_of(inquiry), items_at(sorted, i)));
	return names;
}

static Items *items_of(const Inquiry *inquiry, const Strings *names)
{
	Items *items = items_new();
	for (guint i = 0, index = 0; i < names->len; i++)
		if (facts_find(facts_of(inquiry), names->pdata[i], &index))
			items_add(items, index);
	return items;
}

static Trial *trial_skipping_the_rest(const Prober *prober, const Items *items)
{
	const Facts *facts = facts_of(prober->inquiry);
	g_autofree bool *is_kept = g_new0(bool, facts->functions->len);
	g_autoptr(Strings) rest = strings_new();
	for (guint i = 0; i < items->len; i++)
		is_kept[items_at(items, i)] = true;
	for (guint i = 0; i < facts->functions->len; i++)
		if (!is_kept[i])
			strings_add(rest, facts_name(facts, i));
	g_autoptr(Config) cause = fault_cause_config(prober->fault);
	g_autoptr(Config) config = config_skipping(cause, rest);
	return lab_trial(prober->inquiry->lab,
			 inquiry_probe(prober->inquiry, prober->fault, config));
}

static Trial *trial_for_functions(const Prober *prober, const Items *items)
{
	if (prober->fault->needs_skip_lists)
		return trial_skipping_the_rest(prober, items);
	g_autoptr(Config) config = fault_cause_config(prober->fault);
	g_autoptr(Strings) names = names_of(prober->inquiry, items);
	Request probe = inquiry_probe(prober->inquiry, prober->fault, config);
	probe.only = names;
	return lab_trial(prober->inquiry->lab, probe);
}

static void assign(const Inquiry *inquiry, const Strings *names, Tier tier, Tier *tiers)
{
	g_autoptr(Items) items = items_of(inquiry, names);
	for (guint i = 0; i < items->len; i++)
		tiers[items_at(items, i)] = tier;
}

static bool explains_flags(const Finding *finding, const Fault *fault)
{
	for (guint i = 0; i < fault->flags->len; i++)
		if (arguments_contain(finding->flags, argument_as_given(fault->flags->pdata[i])))
			return true;
	return !finding->flags->len;
}

static Tier *assign_tiers(const Inquiry *inquiry, const Fault *fault)
{
	const Facts *facts = facts_of(inquiry);
	Tier *tiers = g_new(Tier, facts->functions->len);
	for (guint i = 0; i < facts->functions->len; i++)
		tiers[i] = facts_function(facts, i)->processed ? TIER_PROCESSED : TIER_REST;

	g_autoptr(GPtrArray) findings = inquiry_suspects(inquiry, fault);
	for (guint i = 0, used = 0; i < findings->len && used < HINTS_USED; i++) {
		const Finding *finding = findings->pdata[i];
		if (explains_flags(finding, fault) && ++used)
			assign(inquiry, finding->functions, TIER_HINTED, tiers);
	}
	g_autoptr(Strings) named = failure_named_functions(fault->failure);
	assign(inquiry, named, TIER_NAMED, tiers);
	assign(inquiry, fault->config->skipped, TIER_NONE, tiers);
	return tiers;
}

static void add_tier(const Inquiry *inquiry, const Tier *tiers, Tier tier, Items *items)
{
	for (guint i = 0; i < facts_of(inquiry)->functions->len; i++)
		if (tiers[i] == tier)
			items_add(items, i);
}

/* At 4, 8, 16... functions, what is left of the gain is measured. Skipping more only loses more. */
static bool is_hopeless(const Inquiry *inquiry, const Fault *fault, Rival rival)
{
	guint count = fault->functions->len;
	if (!rival.gain || count < FIRST_CHECKPOINT || (count & (count - 1)))
		return count >= MOST_FUNCTIONS;
	double to_beat = rival.gain(rival.context);
	if (isnan(to_beat))
		return count >= MOST_UNMEASURED;
	g_autoptr(Config) config = config_skipping(fault->config, fault->functions);
	const Trial *trial = lab_run(inquiry->lab, inquiry_candidate(inquiry, config));
	return trial->failure &&
	       (isnan(trial->gain) ? count >= MOST_UNMEASURED : trial->gain < to_beat);
}

/* Among functions that no hint picked, most of those examined so far are culprits. */
static bool is_everywhere(const Fault *fault, const Sieve *sieve, Tier tier)
{
	guint count = fault->functions->len;
	return tier > TIER_HINTED && count >= MOST_UNMEASURED && count > sieve->kept->len;
}

static bool has_recurred(const Fault *fault)
{
	for (const Fault *earlier = fault->previous; earlier; earlier = earlier->previous)
		if (earlier->functions->len && failure_is_same(earlier->failure, fault->failure))
			return true;
	return false;
}

/* Once hints have given culprits, the candidate itself is the cheapest proof that they are all. */
static bool is_worth_searching(const Inquiry *inquiry, const Fault *fault, Tier tier)
{
	if (!fault->functions->len || tier <= TIER_HINTED)
		return true;
	return tier == TIER_PROCESSED && (inquiry->exhaustive || has_recurred(fault));
}

/* Leaving a function out of -funcs is much cheaper than skipping it, but need not do the same. */
static bool yields_to_skipping(const Inquiry *inquiry, const Fault *fault)
{
	if (arguments_have_trait(fault->config->arguments, PICKS_FUNCTIONS))
		return false;
	g_autoptr(Config) cause = fault_cause_config(fault);
	g_autoptr(Config) config = config_adding(
		cause, command_make(inquiry->lab->rig.command, "-skip-funcs=.*", NULL));
	Verdict verdict = inquiry_ask(inquiry, inquiry_probe(inquiry, fault, config));
	return verdict == VERDICT_PASS || verdict == VERDICT_OTHER;
}

void function_cause_find(const Inquiry *inquiry, Fault *fault, Rival rival)
{
	const Facts *facts = facts_of(inquiry);
	if (!facts || !facts->functions->len)
		return;
	Prober prober;
	g_auto(Sieve) sieve;
	sieve_init(&sieve);
	prober_init(&prober, inquiry, fault, trial_for_functions);
	g_autoptr(Items) guess =
		inquiry->last ? items_of(inquiry, inquiry->last->skipped) : items_new();
	prober.oracle.guess = guess;
	if (search_fails(&prober.oracle, sieve.kept)) {
		fault->needs_skip_lists = yields_to_skipping(inquiry, fault);
		if (!fault->needs_skip_lists || search_fails(&prober.oracle, sieve.kept))
			return; /* It needs no function at all. */
	}

	g_autofree Tier *tiers = assign_tiers(inquiry, fault);
	for (Tier tier = 0; tier < TIER_NONE && is_worth_searching(inquiry, fault, tier); tier++) {
		guint culprit = 0;
		add_tier(inquiry, tiers, tier, sieve.rest);
		while (!fault->more_functions && sieve_next(&sieve, &prober.oracle, &culprit)) {
			strings_add(fault->functions, facts_name(facts, culprit));
			fault->more_functions = is_everywhere(fault, &sieve, tier) ||
						is_hopeless(inquiry, fault, rival);
		}
	}
	fault->more_functions |= prober.oracle.stopped && fault->functions->len;
}

/* The culprit first, then all that the sieve can have had beside it. */
static Items *with_companions(const Inquiry *inquiry, const Fault *fault, guint culprit)
{
	g_autofree Tier *tiers = assign_tiers(inquiry, fault);
	Tier own = tiers[culprit];
	assign(inquiry, fault->functions, TIER_NONE, tiers);
	Items *items = items_new();
	items_add(items, culprit);
	for (Tier tier = 0; tier <= own; tier++)
		for (guint i = 0; i < facts_of(inquiry)->functions->len; i++)
			if (tiers[i] == tier && (tier < own || i < culprit))
				items_add(items, i);
	return items;
}

void function_sets_find(const Inquiry *inquiry, Fault *fault, guint count)
{
	g_autoptr(Items) culprits =
		fault->functions->len ? items_of(inquiry, fault->functions) : items_new();
	for (guint i = fault->function_sets->len; i < MIN(count, culprits->len); i++) {
		Prober prober;
		prober_init(&prober, inquiry, fault, trial_for_functions);
		g_autoptr(Items) failing = with_companions(inquiry, fault, items_at(culprits, i));
		g_autoptr(Items) alone = items_new();
		items_add(alone, items_at(culprits, i));
		g_autoptr(Items) set = search_fails(&prober.oracle, alone)
					       ? g_array_ref(alone)
					       : search_minimize(&prober.oracle, failing);
		if (prober.oracle.stopped)
			return;
		g_ptr_array_add(fault->function_sets, names_of(inquiry, set));
	}
}
