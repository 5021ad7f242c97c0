#include "recover/choice.h"

#include <math.h>

#include "bolt/spelling.h"
#include "recover/flag_cause.h"
#include "recover/function_cause.h"

#define NEARLY_ALL 0.999

Loss candidate_loss(const Inquiry *inquiry, const Trial *trial)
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

const Trial *choice_best(const Choice *choice, bool verified_only)
{
	const Trial *best = NULL;
	Loss least = {0};
	for (guint i = 0; i < choice->candidates->len; i++) {
		const Trial *trial = lab_await(choice->inquiry->lab, choice->candidates->pdata[i],
					       choice->candidates);
		Loss loss = candidate_loss(choice->inquiry, trial);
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
	const Trial *best = choice_best(choice, false);
	Loss before = loss_of(&choice->inquiry->lab->rig, choice->fault->config, NAN);
	return best && candidate_loss(choice->inquiry, best).unmeasured == before.unmeasured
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
	const Trial *best = choice_best(choice, false);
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
	return !rig->settings->test && rig->bolt->major < 22 && rig->facts &&
	       rig->facts->machine == EM_AARCH64;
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

void choice_propose(Choice *choice)
{
	if (choice->inquiry->quick)
		propose_quickly(choice);
	else
		propose_thoroughly(choice);
}
