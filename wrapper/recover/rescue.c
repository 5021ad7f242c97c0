#include "recover/rescue.h"

#include <math.h>

#include "bolt/spelling.h"
#include "recover/choice.h"
#include "recover/flag_cause.h"
#include "recover/function_cause.h"

enum {
	MOST_FAULTS = 40,
	FLAKY_ATTEMPTS = 6,
	STEADY_TEST_PASSES = 3,
	SETS_LISTED = 8,
	TRIALS_FOR_ALTERNATIVES = 300, /* Past this, a repair in hand is not improved on. */
};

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
	for (Mend mend = 0; rig->facts && mend < MEND_COUNT; mend++) {
		bool matters = mend != MEND_DECOMPRESS ||
			       arguments_enable(fault->config->arguments, "update-debug-sections");
		if (!matters || !rig->facts->flaws[mend] || (fault->config->mends & 1U << mend) ||
		    !rig_mend(rig, mend))
			continue;
		g_autoptr(Config) config = config_mending(fault->config, mend);
		const Trial *trial = try_config(inquiry, config);
		Verdict verdict = trial_verdict(trial, fault->failure);
		if (verdict == VERDICT_PASS || verdict == VERDICT_OTHER) {
			fault->input_flaw = rig->facts->flaws[mend];
			return trial;
		}
	}
	return NULL;
}

/* Further repairs only lose more, so a candidate that is behind already is not followed. */
static bool may_beat(const Inquiry *inquiry, const Trial *trial, Solution best)
{
	if (!best.trial)
		return true;
	Loss hope = candidate_loss(inquiry, trial), held = candidate_loss(inquiry, best.trial);
	if (isnan(hope.gain))
		hope.gain = INFINITY;
	return !inquiry->quick && inquiry->lab->asked < TRIALS_FOR_ALTERNATIVES &&
	       loss_is_less(&hope, &held);
}

static Solution choose(Choice *choice)
{
	Inquiry *inquiry = choice->inquiry;
	Solution best = {choice_best(choice, true), choice->fault};
	for (const Trial *next; (next = choice_best(choice, false));) {
		g_ptr_array_remove(choice->candidates, (gpointer)next);
		if (!next->failure || !(inquiry->exhaustive || may_beat(inquiry, next, best)))
			continue;
		Solution found = solve(inquiry, next, choice->fault);
		if (!found.trial)
			continue;
		Loss loss = candidate_loss(inquiry, found.trial);
		Loss held = best.trial ? candidate_loss(inquiry, best.trial) : loss;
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
	choice_propose(&choice);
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
