#include "recover/rescue.h"

#include <math.h>

#include "bolt/spelling.h"
#include "recover/flag_cause.h"
#include "recover/function_cause.h"
#include "recover/loss.h"

#define NEARLY_ALL 0.999

enum {
	MOST_FAULTS = 40,
	FLAKY_ATTEMPTS = 6,
	STEADY_TEST_PASSES = 3,
	SETS_LISTED = 8,
	TRIALS_FOR_ALTERNATIVES = 300, /* Past this, a repair in hand is not improved on. */
};

/* The ways to break one cause. */
typedef struct {
	Inquiry *inquiry;
	Fault *fault;
	GPtrArray *candidates; /* Trials. */
} Choice;

static Solution solve(Inquiry *inquiry, const Trial *failed, Fault *previous);

static Solution follow(Inquiry *inquiry, const Trial *trial, Fault *fault)
{
	if (trial->failure)
		return solve(inquiry, trial, fault);
	return (Solution){trial_passed(trial) ? trial : NULL, fault};
}

static const Trial *try_config(Inquiry *inquiry, const Config *config)
{
	return lab_run(inquiry->lab, inquiry_candidate(inquiry, config));
}

Config *rescue_respelling(Command *command, const Trial *failed)
{
	g_autofree char *complaint = strings_join(failed->failure->errors, "\n");
	g_autoptr(Config) config = config_ref(failed->config);
	for (guint i = 0; i < failed->config->arguments->len; i++) {
		const Argument *flag = failed->config->arguments->pdata[i];
		if (!*flag->name || !spelling_is_named_in(flag, complaint))
			continue;
		const Respelling *respelling = spelling_for(flag);
		if (!respelling || !respelling->replacement)
			return NULL;
		g_autoptr(Config) before = g_steal_pointer(&config);
		config = config_respelling(before, command, flag, respelling->replacement);
	}
	return config == failed->config ? NULL : g_steal_pointer(&config);
}

static void name_known_fault(const Inquiry *inquiry, Fault *fault)
{
	g_autoptr(GPtrArray) findings = inquiry_suspects(inquiry, fault);
	for (guint i = 0; i < findings->len && !fault->finding; i++) {
		const Finding *finding = findings->pdata[i];
		bool agrees = !fault->flags->len == !finding->flags->len;
		for (guint f = 0; f < fault->flags->len; f++)
			agrees &= arguments_contain(finding->flags,
						    argument_as_given(fault->flags->pdata[f]));
		if (agrees && (finding->level > LEVEL_NOTE || fault->failure->kind == KIND_ERROR))
			fault->finding = finding;
	}
}

/* BOLT has named each refused flag, so each is a cause that needs no search. */
static Solution respell(Inquiry *inquiry, const Trial *failed, Fault *previous)
{
	g_autoptr(Config) config = rescue_respelling(inquiry->lab->rig.command, failed);
	if (!config)
		return (Solution){0};
	for (guint i = 0; i < failed->config->arguments->len; i++) {
		Argument *flag = failed->config->arguments->pdata[i];
		if (arguments_contain(config->arguments, flag) || flag->overridden_by)
			continue;
		previous = inquiry_add_fault(inquiry, failed, previous);
		previous->minimal = true;
		g_ptr_array_add(previous->flags, flag);
		for (guint e = 0; e < failed->failure->errors->len; e++)
			if (spelling_is_named_in(flag, failed->failure->errors->pdata[e]))
				text_set(&previous->failure->message,
					 failed->failure->errors->pdata[e]);
		name_known_fault(inquiry, previous);
	}
	const Trial *trial = try_config(inquiry, config);
	if (trial->failure && trial->failure->blame != BLAME_BOLT)
		inquiry->refusal = trial->failure;
	return follow(inquiry, trial, previous);
}

/* A test that fails now and then may be seeing a real miscompile, so it must pass several times. */
static Solution run_again(Inquiry *inquiry, Fault *fault)
{
	bool by_test = fault->failure->by_test;
	Request request = inquiry_candidate(inquiry, fault->config);
	for (request.repeat = 1; request.repeat <= FLAKY_ATTEMPTS; request.repeat++) {
		const Trial *trial = lab_run(inquiry->lab, request);
		Verdict verdict = trial_verdict(trial, fault->failure);
		if (verdict == VERDICT_OTHER ||
		    (verdict == VERDICT_PASS && (!by_test || request.repeat == STEADY_TEST_PASSES)))
			return follow(inquiry, trial, fault);
		if (verdict == VERDICT_UNJUDGED || (by_test && verdict == VERDICT_SAME))
			break;
	}
	return (Solution){0};
}

/* A mend loses nothing, so the first one that changes the failure is taken. */
static const Trial *try_mends(Inquiry *inquiry, Fault *fault)
{
	Rig *rig = &inquiry->lab->rig;
	for (Mend mend = 0; rig->inspection && mend < MEND_COUNT; mend++) {
		bool matters = mend != MEND_DECOMPRESS ||
			       arguments_enable(fault->config->arguments, "update-debug-sections");
		if (!matters || !rig->inspection->flaws[mend] ||
		    (fault->config->mends & 1U << mend) || !rig_mend(rig, mend))
			continue;
		g_autoptr(Config) config = config_mending(fault->config, mend);
		const Trial *trial = try_config(inquiry, config);
		Verdict verdict = trial_verdict(trial, fault->failure);
		if (verdict == VERDICT_PASS || verdict == VERDICT_OTHER) {
			fault->input_flaw = rig->inspection->flaws[mend];
			return trial;
		}
	}
	return NULL;
}

static Loss loss_of_trial(const Inquiry *inquiry, const Trial *trial)
{
	return loss_of(&inquiry->lab->rig, trial->config, trial->gain);
}

/* Takes the configuration. */
static Trial *propose(Choice *choice, Config *taken)
{
	g_autoptr(Config) config = taken;
	Lab *lab = choice->inquiry->lab;
	if (loss_of(&lab->rig, config, NAN).skips_everything)
		return NULL;
	Trial *trial = lab_trial(lab, inquiry_candidate(choice->inquiry, config));
	g_ptr_array_add(choice->candidates, trial);
	if (lab->deadline) /* So that there is a repair in hand when the budget runs out. */
		lab_prefetch(lab, trial);
	return trial;
}

/* The candidate that loses least, whether or not it meets another fault; or NULL. */
static const Trial *await_best(const Choice *choice, bool verified_only)
{
	const Trial *best = NULL;
	Loss least = {0};
	for (guint i = 0; i < choice->candidates->len; i++) {
		const Trial *trial = lab_await(choice->inquiry->lab, choice->candidates->pdata[i],
					       choice->candidates);
		Loss loss = loss_of_trial(choice->inquiry, trial);
		if (trial->state != TRIAL_DONE || (verified_only && trial->failure))
			continue;
		if (!best || loss_is_less(&loss, &least)) {
			best = trial;
			least = loss;
		}
	}
	return best;
}

/* Returns whether a flag that gains nothing can go, which no other repair can beat. */
static bool propose_removals(Choice *choice)
{
	const Inquiry *inquiry = choice->inquiry;
	const Fault *fault = choice->fault;
	bool costs_nothing = false;
	/* Of flags that are not known to be minimal, only the last is known to be needed. */
	for (guint i = fault->flags->len;
	     i-- > 0 && (fault->minimal || !choice->candidates->len);) {
		const Argument *flag = fault->flags->pdata[i];
		if (flag->traits & KEEPS_DEBUG_INFO)
			continue;
		propose(choice, config_replacing(fault->config, flag, NULL));
		costs_nothing |= flag_is_worthless(&inquiry->lab->rig, flag);
	}
	return costs_nothing;
}

static void propose_switches(Choice *choice)
{
	g_autoptr(Arguments) switches = default_pass_cause_find(choice->inquiry, choice->fault);
	for (guint i = 0; i < switches->len; i++)
		propose(choice, config_adding(choice->fault->config, switches->pdata[i]));
}

static bool keeps_nearly_all(const Inquiry *inquiry, const Trial *trial)
{
	return trial && inquiry->full_gain > 0 && trial->gain >= NEARLY_ALL * inquiry->full_gain;
}

static double gain_of_rival(void *context)
{
	const Choice *choice = context;
	const Trial *best = await_best(choice, false);
	Loss before = loss_of(&choice->inquiry->lab->rig, choice->fault->config, NAN);
	return best && loss_of_trial(choice->inquiry, best).unmeasured == before.unmeasured
		       ? best->gain
		       : NAN;
}

/* The candidate that skips the fault's functions, or NULL. */
static Trial *propose_skip(Choice *choice)
{
	Fault *fault = choice->fault;
	function_cause_find(choice->inquiry, fault,
			    (Rival){choice->candidates->len ? gain_of_rival : NULL, choice});
	if (!fault->functions->len || fault->more_functions)
		return NULL;
	return propose(choice, config_skipping(fault->config, fault->functions));
}

/* For a candidate of which nothing says in advance that it breaks the cause. */
static void propose_if_it_helps(Choice *choice, Config *taken)
{
	Trial *trial = propose(choice, taken);
	if (trial && trial_verdict(lab_await(choice->inquiry->lab, trial, NULL),
				   choice->fault->failure) == VERDICT_SAME)
		g_ptr_array_remove(choice->candidates, trial);
}

static void propose_partners(Choice *choice)
{
	const Inquiry *inquiry = choice->inquiry;
	Fault *fault = choice->fault;
	/* The other half of a pair may be cheaper: one caller, say, in place of all its callees. */
	function_sets_find(inquiry, fault, 1);
	const Strings *set = fault->function_sets->len ? fault->function_sets->pdata[0] : NULL;
	for (guint i = 0; set && i < set->len; i++) {
		if (strings_contain(fault->functions, set->pdata[i]))
			continue;
		g_autoptr(Strings) partner =
			strings_from((const char *const[]){set->pdata[i], NULL});
		propose_if_it_helps(choice, config_skipping(fault->config, partner));
	}
}

static void propose_weakenings(Choice *choice)
{
	Inquiry *inquiry = choice->inquiry;
	const Fault *fault = choice->fault;
	Rig *rig = &inquiry->lab->rig;
	const Trial *best = await_best(choice, false);
	bool best_skips = best && best->config->skipped->len > fault->config->skipped->len;
	for (guint i = 0; i < fault->flags->len && rig->command->is_bolt; i++) {
		const Argument *flag = fault->flags->pdata[i];
		const char *weaker = spelling_weaker(flag, rig->bolt->major);
		bool unmeasured = flag->traits & UNMEASURED;
		if (weaker && !(unmeasured ? best_skips : keeps_nearly_all(inquiry, best)))
			propose_if_it_helps(choice, config_respelling(fault->config, rig->command,
								      flag, weaker));
	}
}

static void propose_quickly(Choice *choice)
{
	propose_removals(choice);
	if (!choice->candidates->len)
		propose_switches(choice);
	if (!choice->candidates->len)
		propose_skip(choice);
}

/*
 * On AArch64, before BOLT 22, a skipped function can keep the old address of one that moved, which
 * breaks a comparison of the two. Only a test would see that, so without one a flag goes instead.
 */
static bool skipping_is_risky(const Rig *rig)
{
	return !rig->settings->test && rig->bolt->major < 22 && rig->inspection &&
	       rig->inspection->machine == EM_AARCH64;
}

static void propose_thoroughly(Choice *choice)
{
	const Inquiry *inquiry = choice->inquiry;
	bool costs_nothing = propose_removals(choice);
	bool is_safest = choice->candidates->len && skipping_is_risky(&inquiry->lab->rig);
	if ((costs_nothing || is_safest) && !inquiry->exhaustive)
		return;
	bool switches_first = inquiry->exhaustive || !choice->candidates->len;
	if (switches_first)
		propose_switches(choice);
	Trial *skip = propose_skip(choice);
	if (skip && !inquiry->exhaustive && trial_passed(lab_await(inquiry->lab, skip, NULL)) &&
	    keeps_nearly_all(inquiry, skip)) {
		/* Nothing can do better, so the other candidates are not worth a run. */
		g_ptr_array_set_size(choice->candidates, 0);
		g_ptr_array_add(choice->candidates, skip);
		return;
	}
	if (!switches_first)
		propose_switches(choice);
	propose_partners(choice);
	propose_weakenings(choice);
}

/* Further repairs only lose more, so a candidate that is behind already is not followed. */
static bool may_beat(const Inquiry *inquiry, const Trial *trial, Solution best)
{
	if (!best.trial)
		return true;
	Loss hope = loss_of_trial(inquiry, trial), held = loss_of_trial(inquiry, best.trial);
	if (isnan(hope.gain))
		hope.gain = INFINITY;
	return !inquiry->quick && inquiry->lab->asked < TRIALS_FOR_ALTERNATIVES &&
	       loss_is_less(&hope, &held);
}

static Solution choose(Choice *choice)
{
	Inquiry *inquiry = choice->inquiry;
	Solution best = {await_best(choice, true), choice->fault};
	for (const Trial *next; (next = await_best(choice, false));) {
		g_ptr_array_remove(choice->candidates, (gpointer)next);
		if (!next->failure || !(inquiry->exhaustive || may_beat(inquiry, next, best)))
			continue;
		Solution found = solve(inquiry, next, choice->fault);
		if (!found.trial)
			continue;
		Loss loss = loss_of_trial(inquiry, found.trial);
		Loss held = best.trial ? loss_of_trial(inquiry, best.trial) : loss;
		if (!best.trial || loss_is_less(&loss, &held))
			best = found;
	}
	return best;
}

static Solution try_broad_switches(Inquiry *inquiry, Fault *fault)
{
	size_t next = 0;
	for (const DefaultPass *pass; (pass = broad_switch_find(inquiry, fault, &next));) {
		const Argument *off = command_make(inquiry->lab->rig.command, pass->off, NULL);
		g_autoptr(Config) config = config_adding(fault->config, off);
		Solution solution = follow(inquiry, try_config(inquiry, config), fault);
		if (solution.trial && !fault->functions->len)
			strings_add(fault->default_passes, pass->name);
		if (solution.trial)
			return solution;
	}
	return (Solution){0};
}

static const Argument *debug_flag_in(const Fault *fault)
{
	for (guint i = 0; fault && i < fault->flags->len; i++)
		if (((const Argument *)fault->flags->pdata[i])->traits & KEEPS_DEBUG_INFO)
			return fault->flags->pdata[i];
	return NULL;
}

static bool passes(const Inquiry *inquiry, const Fault *fault, const Config *config)
{
	return inquiry_ask(inquiry, inquiry_probe(inquiry, fault, config)) == VERDICT_PASS;
}

/* A fault that goes away with our own skips, or when removed flags come back, is not the user's. */
static bool is_induced(const Inquiry *inquiry, const Fault *fault)
{
	g_autoptr(Arguments) removed = config_removed(fault->config, inquiry->lab->rig.command);
	g_autoptr(Config) config = fault_cause_config(fault);
	g_autoptr(Config) unskipped = config_new(config->arguments);
	unskipped->mends = config->mends;
	if (config->skipped->len && passes(inquiry, fault, unskipped))
		return true;
	for (guint i = 0; i < removed->len; i++) {
		g_autoptr(Config) before = g_steal_pointer(&config);
		config = config_adding(before, removed->pdata[i]);
	}
	return removed->len && passes(inquiry, fault, config);
}

/* What only a full bisection wants to know. */
static void explore(Inquiry *inquiry, Fault *fault)
{
	function_sets_find(inquiry, fault, SETS_LISTED);
	fault->induced = is_induced(inquiry, fault);
	const Argument *debug = debug_flag_in(fault);
	g_autoptr(Config) config = debug ? config_replacing(fault->config, debug, NULL) : NULL;
	Fault *dead_end = inquiry->dead_end;
	if (config)
		follow(inquiry, try_config(inquiry, config), fault);
	inquiry->dead_end = dead_end;
}

static Solution repair(Inquiry *inquiry, Fault *fault)
{
	flag_cause_find(inquiry, fault);
	if (fault->flaky)
		return run_again(inquiry, fault);
	name_known_fault(inquiry, fault);
	const Trial *mended = try_mends(inquiry, fault);
	if (mended)
		return follow(inquiry, mended, fault);

	g_autoptr(GPtrArray) candidates = g_ptr_array_new();
	Choice choice = {inquiry, fault, candidates};
	if (inquiry->quick)
		propose_quickly(&choice);
	else
		propose_thoroughly(&choice);
	bool had_candidates = candidates->len;
	Solution solution = choose(&choice);
	if (inquiry->exhaustive)
		explore(inquiry, fault);
	return solution.trial || had_candidates ? solution : try_broad_switches(inquiry, fault);
}

static Solution solve(Inquiry *inquiry, const Trial *failed, Fault *previous)
{
	const Solution *known = g_hash_table_lookup(inquiry->solved, failed);
	unsigned depth = 0;
	for (const Fault *fault = previous; fault; fault = fault->previous)
		depth++;
	if (known)
		return *known;
	if (failed->failure->blame == BLAME_OPTIONS && inquiry->lab->rig.command->is_bolt)
		return respell(inquiry, failed, previous);
	if ((previous && failed->failure->blame != BLAME_BOLT) || depth == MOST_FAULTS)
		return (Solution){0};

	Fault *fault = inquiry_add_fault(inquiry, failed, previous);
	Solution solution = repair(inquiry, fault);
	if (!solution.trial && !inquiry->dead_end)
		inquiry->dead_end = fault;
	g_hash_table_insert(inquiry->solved, (gpointer)failed,
			    g_memdup2(&solution, sizeof solution));
	return solution;
}

Solution rescue(Inquiry *inquiry, const Trial *failed)
{
	return solve(inquiry, failed, NULL);
}

Solution rescue_without_debug_info(Inquiry *inquiry, const Config *own)
{
	const Argument *debug = debug_flag_in(inquiry->dead_end);
	if (!debug)
		return (Solution){0};
	/* From the start, since some of the repairs on the way were needed only for debug info. */
	g_autoptr(Config) config = config_replacing(own, debug, NULL);
	return follow(inquiry, try_config(inquiry, config), inquiry->dead_end);
}
