#include "diagnose/function_cause.h"

enum { HINTS_USED = 2, SLICES_OF_A_CLASS = 8 };

/* Groups of functions, each searched with those before it. Items are indices by heat. */
typedef enum { TIER_NAMED, TIER_HINTED, TIER_PROCESSED, TIER_REST, TIER_NONE } Tier;

typedef struct {
	const Facts *facts;
	Fault *fault;
	FunctionQuest quest;
	Prober prober;
	Sieve sieve;
	unsigned spent;
} Hunt;

static int compare_items(gconstpointer left, gconstpointer right)
{
	guint a = *(const guint *)left, b = *(const guint *)right;
	return (a > b) - (a < b);
}

static Strings *names_of(const Facts *facts, const Items *items)
{
	g_autoptr(Items) sorted = g_array_copy((Items *)items);
	g_array_sort(sorted, compare_items);
	Strings *names = strings_new();
	for (guint i = 0; i < sorted->len; i++)
		strings_add(names, facts_name(facts, items_at(sorted, i)));
	return names;
}

static Items *items_of(const Facts *facts, const Strings *names)
{
	Items *items = items_new();
	for (guint i = 0, index = 0; names && i < names->len; i++)
		if (facts_find(facts, names->pdata[i], &index))
			items_add(items, index);
	return items;
}

static const Trial *trial_for_functions(const Prober *prober, const Items *items)
{
	const Argument *no_scan = prober->fault->no_scan;
	g_autoptr(Plan) cause = fault_cause_plan(prober->fault);
	g_autoptr(Plan) plan =
		no_scan ? plan_with_one(cause, change_adding(no_scan)) : plan_ref(cause);
	Request probe = diagnosis_probe(prober->diagnosis, prober->fault, plan);
	probe.only = items;
	probe.by_skipping = prober->fault->needs_skip_lists;
	return scheduler_trial(prober->diagnosis->scheduler, probe);
}

static void assign(const Facts *facts, const Strings *names, Tier tier, Tier *tiers)
{
	g_autoptr(Items) items = items_of(facts, names);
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

static Tier *assign_tiers(const Diagnosis *diagnosis, const Fault *fault)
{
	const Facts *facts = diagnosis->session->facts;
	Tier *tiers = g_new0(Tier, facts->functions->len);
	for (guint i = 0; i < facts->functions->len; i++)
		tiers[i] = facts_function(facts, i)->processed ? TIER_PROCESSED : TIER_REST;

	g_autoptr(GPtrArray) findings = diagnosis_suspects(diagnosis, fault);
	for (guint i = 0, used = 0; i < findings->len && used < HINTS_USED; i++) {
		const Finding *finding = findings->pdata[i];
		if (explains_flags(finding, fault) && ++used)
			assign(facts, finding->functions, TIER_HINTED, tiers);
	}

	g_autoptr(Strings) named = fault->verification && !fault->failure->by_test
					   ? verification_functions(fault->verification,
								    failure_defect(fault->failure))
					   : failure_named_functions(fault->failure);
	assign(facts, named, TIER_NAMED, tiers);
	assign(facts, fault->plan->skipped, TIER_NONE, tiers);
	return tiers;
}

static bool has_recurred(const Fault *fault)
{
	for (const Fault *earlier = fault->previous; earlier; earlier = earlier->previous)
		if (earlier->functions->len && failure_is_same(earlier->failure, fault->failure))
			return true;
	return false;
}

/* Once hints have given culprits, the candidate itself is the cheapest proof that they are all. */
static bool is_worth_searching(const Hunt *hunt, Tier tier)
{
	if (hunt->fault->more_functions || hunt->prober.oracle.stopped)
		return false;
	if (!hunt->fault->functions->len || tier <= TIER_HINTED)
		return true;
	return tier == TIER_PROCESSED && (hunt->quest.is_exhaustive || has_recurred(hunt->fault));
}

/* Leaving a function out of -funcs is much cheaper than skipping it, but need not do the same. */
static bool yields_to_skipping(const Diagnosis *diagnosis, const Fault *fault)
{
	if (arguments_have_trait(fault->plan->arguments, PICKS_FUNCTIONS))
		return false;
	const Argument *skip_all = command_make(fault->plan->command, "-skip-funcs=.*", NULL);
	g_autoptr(Plan) cause = fault_cause_plan(fault);
	g_autoptr(Plan) plan = plan_with_one(cause, change_adding(skip_all));
	Verdict verdict = diagnosis_ask(diagnosis, fault, plan);
	return verdict == VERDICT_PASS || verdict == VERDICT_OTHER;
}

/* BOLT still disassembles what it skips, to find references to code that moves. */
static void avoid_scan_if_it_crashes(Hunt *hunt, const Items *none)
{
	Fault *fault = hunt->fault;
	const Failure *failure = trial_for_functions(&hunt->prober, none)->failure;
	if (!failure || failure->kind != KIND_CRASH || failure->position.stage >= STAGE_PASSES)
		return;
	fault->no_scan = command_make(fault->plan->command, "-no-scan", NULL);
	search_fails(&hunt->prober.oracle, none);
	if (!trial_passed(trial_for_functions(&hunt->prober, none)))
		fault->no_scan = NULL;
}

static bool needs_a_function(Hunt *hunt)
{
	g_autoptr(Items) none = items_new();
	Oracle *oracle = &hunt->prober.oracle;
	search_fails(oracle, none);
	avoid_scan_if_it_crashes(hunt, none);
	if (!search_fails(oracle, none))
		return true;
	hunt->fault->needs_skip_lists = yields_to_skipping(hunt->prober.diagnosis, hunt->fault);
	return hunt->fault->needs_skip_lists && !search_fails(oracle, none);
}

static unsigned runs_per_culprit(guint suspects)
{
	return g_bit_storage(suspects) + 1;
}

/* How many more can be found, at this price. */
static unsigned affordable_culprits(const Hunt *hunt, unsigned price)
{
	unsigned runs = hunt->quest.runs - MIN(hunt->spent, hunt->quest.runs);
	unsigned most = hunt->quest.wants_any ? 1 : hunt->quest.most_culprits;
	return MIN(runs / price, most - hunt->fault->functions->len);
}

/* The suspects of a known fault can be skipped as a class, so a smaller crowd is enough there. */
static bool meets_crowd(Hunt *hunt, Tier tier, unsigned affordable)
{
	Fault *fault = hunt->fault;
	unsigned enough = MAX(hunt->quest.most_culprits / 3, 2);
	unsigned slices = MIN(affordable + 1, tier <= TIER_HINTED ? SLICES_OF_A_CLASS : enough);
	if (hunt->quest.wants_any || !sieve_is_crowded(&hunt->sieve, &hunt->prober.oracle, slices))
		return false;

	hunt->spent += slices;
	fault->crowd = fault->functions->len + slices;
	if (tier <= TIER_HINTED) {
		g_autoptr(Strings) rest = names_of(hunt->facts, hunt->sieve.rest);
		strings_add_all(fault->crowd_class, fault->functions);
		strings_add_all(fault->crowd_class, rest);
	}
	return true;
}

/* Returns whether it examined the whole tier. */
static bool sift_tier(Hunt *hunt, Tier tier)
{
	Oracle *oracle = &hunt->prober.oracle;
	unsigned price = runs_per_culprit(hunt->sieve.rest->len);
	for (guint found = 0, culprit = 0;; found++) {
		unsigned affordable = affordable_culprits(hunt, price);
		if (!affordable) {
			g_autoptr(Items) all = g_array_copy(hunt->sieve.kept);
			g_array_append_vals(all, hunt->sieve.rest->data, hunt->sieve.rest->len);
			return found && !search_fails(oracle, all);
		}

		/* Again after the first: culprits that need a partner show once that is kept. */
		if ((found <= 1 || found == 4) && meets_crowd(hunt, tier, affordable))
			return false;
		if (!sieve_next(&hunt->sieve, oracle, &culprit))
			return true;
		strings_add(hunt->fault->functions, facts_name(hunt->facts, culprit));
		hunt->spent += price;
	}
}

/*
 * Without -force-patch, skipping a caller can hide its callee's bad code from the test while other
 * callers still reach it. So all the functions that the failure needs together are blamed.
 */
static void blame_partners(const Diagnosis *diagnosis, Fault *fault)
{
	function_sets_find(diagnosis, fault, fault->functions->len);
	for (guint i = 0; i < fault->function_sets->len; i++) {
		const Strings *set = fault->function_sets->pdata[i];
		for (guint member = 0; member < set->len; member++)
			strings_add_unique(fault->functions, set->pdata[member]);
	}
}

unsigned function_cause_find(const Diagnosis *diagnosis, Fault *fault, FunctionQuest quest)
{
	const Facts *facts = diagnosis->session->facts;
	if (!facts || !facts->functions->len || fault->functions->len || fault->crowd)
		return 0;
	Hunt hunt = {facts, fault, .quest = quest};
	g_autoptr(Items) guess = items_of(facts, diagnosis->guessed_functions);
	prober_init(&hunt.prober, diagnosis, fault, trial_for_functions);
	hunt.prober.oracle.guess = guess;
	sieve_init(&hunt.sieve);

	g_autofree Tier *tiers = assign_tiers(diagnosis, fault);
	for (Tier tier = 0; tier < TIER_NONE && is_worth_searching(&hunt, tier); tier++) {
		for (guint i = 0; i < facts->functions->len; i++)
			if (tiers[i] == tier)
				items_add(hunt.sieve.rest, i);
		if (!hunt.sieve.rest->len)
			continue;
		bool is_affordable =
			affordable_culprits(&hunt, runs_per_culprit(hunt.sieve.rest->len)) > 0;
		if (is_affordable && !needs_a_function(&hunt))
			break;
		fault->more_functions = !sift_tier(&hunt, tier);
	}
	sieve_clear(&hunt.sieve);
	fault->more_functions |= hunt.prober.oracle.stopped;

	bool is_patched = facts->machine == EM_X86_64 && !diagnosis->plain;
	if (fault->failure->by_test && !is_patched && !fault->more_functions)
		blame_partners(diagnosis, fault);
	return hunt.spent;
}

/* The culprit first, then all that the sieve can have had beside it. */
static Items *with_companions(const Diagnosis *diagnosis, const Fault *fault, guint culprit)
{
	const Facts *facts = diagnosis->session->facts;
	g_autofree Tier *tiers = assign_tiers(diagnosis, fault);
	Tier own = tiers[culprit];
	assign(facts, fault->functions, TIER_NONE, tiers);

	Items *items = items_new();
	items_add(items, culprit);
	for (Tier tier = 0; tier <= own; tier++)
		for (guint i = 0; i < facts->functions->len; i++)
			if (tiers[i] == tier && (tier < own || i < culprit))
				items_add(items, i);
	return items;
}

void function_sets_find(const Diagnosis *diagnosis, Fault *fault, guint count)
{
	const Facts *facts = diagnosis->session->facts;
	g_autoptr(Items) culprits = items_of(facts, fault->functions);
	for (guint i = fault->function_sets->len; i < MIN(count, culprits->len); i++) {
		Prober prober;
		prober_init(&prober, diagnosis, fault, trial_for_functions);
		g_autoptr(Items) failing = with_companions(diagnosis, fault, items_at(culprits, i));
		g_autoptr(Items) alone = items_new();
		items_add(alone, items_at(culprits, i));

		g_autoptr(Items) set = search_fails(&prober.oracle, alone)
					       ? g_array_ref(alone)
					       : search_minimize(&prober.oracle, failing);
		if (prober.oracle.stopped)
			return;
		g_ptr_array_add(fault->function_sets, names_of(facts, set));
	}
}
