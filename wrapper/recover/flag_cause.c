#include "recover/flag_cause.h"

#include <math.h>

#include "recover/confirm.h"

enum { HINTS_TRIED = 2 };

/* Debug info first, since a search then finds that it can stay; what changes nothing comes last. */
static int order_of(const Argument *flag, const char *failing_pass)
{
	if (flag->traits & KEEPS_DEBUG_INFO)
		return 0;
	if (failing_pass && g_strcmp0(flag->pass, failing_pass) == 0)
		return 1;
	return (flag->traits & INERT) || !argument_is_on(flag) ? 3 : 2;
}

static int compare_suspects(gconstpointer left, gconstpointer right, gpointer pass)
{
	return order_of(*(Argument *const *)left, pass) - order_of(*(Argument *const *)right, pass);
}

static void list_suspects(const Inquiry *inquiry, Fault *fault)
{
	g_ptr_array_unref(fault->suspects);
	fault->suspects = config_searchable(fault->config);
	g_ptr_array_sort_with_data(
		fault->suspects, compare_suspects,
		inquiry->lab->rig.settings->blind ? NULL : fault->failure->position.pass);
}

static Arguments *flags_of(const Fault *fault, const Items *items)
{
	Arguments *flags = g_ptr_array_new();
	for (guint i = 0; i < items->len; i++)
		g_ptr_array_add(flags, fault->suspects->pdata[items_at(items, i)]);
	return flags;
}

static Trial *trial_for_flags(const Prober *prober, const Items *items)
{
	const Inquiry *inquiry = prober->inquiry;
	const Fault *fault = prober->fault;
	g_autoptr(Arguments) flags = flags_of(fault, items);
	g_autoptr(Config) config = config_keeping(fault->config, flags);
	if (items->len == fault->suspects->len)
		return lab_trial(inquiry->lab, confirm_request(inquiry, fault));
	/* Without just one flag it may be the repair, so it runs in its final form. */
	return lab_trial(inquiry->lab, items->len + 1 == fault->suspects->len
					       ? inquiry_candidate(inquiry, config)
					       : inquiry_probe(inquiry, fault, config));
}

static Items *hinted_items(const Fault *fault, const Finding *finding)
{
	Items *items = items_new();
	for (guint i = 0; i < fault->suspects->len; i++)
		if (arguments_contain(finding->flags, argument_as_given(fault->suspects->pdata[i])))
			items_add(items, i);
	return items;
}

/* The flags of the first known fault that do fail, else all flags. */
static Items *narrow_by_hints(Prober *prober, bool *hinted)
{
	const Fault *fault = prober->fault;
	g_autoptr(GPtrArray) findings = inquiry_suspects(prober->inquiry, fault);
	for (guint i = 0; i < MIN(findings->len, HINTS_TRIED); i++) {
		g_autoptr(Items) items = hinted_items(fault, findings->pdata[i]);
		*hinted = search_fails(&prober->oracle, items);
		if (*hinted)
			return g_steal_pointer(&items);
	}
	return items_range(fault->suspects->len);
}

/* The candidate without the last of these flags, or NULL if that one may not go. */
static Trial *removal_of_last(const Inquiry *inquiry, const Fault *fault, const Items *items)
{
	const Argument *last =
		items->len ? fault->suspects->pdata[items_at(items, items->len - 1)] : NULL;
	if (!last || (last->traits & KEEPS_DEBUG_INFO))
		return NULL;
	g_autoptr(Config) config = config_replacing(fault->config, last, NULL);
	return lab_trial(inquiry->lab, inquiry_candidate(inquiry, config));
}

static Items *search(Prober *prober)
{
	const Inquiry *inquiry = prober->inquiry;
	Fault *fault = prober->fault;
	bool hinted = false;
	g_autoptr(Items) failing = narrow_by_hints(prober, &hinted);
	if (!inquiry->quick) {
		Items *cause = search_minimize(&prober->oracle, failing);
		fault->minimal = !prober->oracle.stopped;
		return cause;
	}
	Trial *removal =
		hinted && failing->len > 1 ? removal_of_last(inquiry, fault, failing) : NULL;
	if (removal && trial_passed(lab_await(inquiry->lab, removal, NULL)))
		return g_steal_pointer(&failing);
	Items *prefix = search_prefix(&prober->oracle, failing);
	fault->minimal = prefix->len <= 1 && !prober->oracle.stopped;
	return prefix;
}

/* The likeliest repair is started early when it may be the only one that there is time for. */
static Trial *start_likely_removal(const Inquiry *inquiry, const Fault *fault)
{
	g_autoptr(GPtrArray) findings = inquiry_suspects(inquiry, fault);
	if (!findings->len || !(inquiry->quick || inquiry->lab->deadline))
		return NULL;
	g_autoptr(Items) hint = hinted_items(fault, findings->pdata[0]);
	Trial *removal = removal_of_last(inquiry, fault, hint);
	if (removal)
		lab_prefetch(inquiry->lab, removal);
	return removal;
}

static Items *flags_of_last_build(const Inquiry *inquiry, const Fault *fault)
{
	Items *items = items_new();
	for (guint i = 0; i < fault->suspects->len; i++)
		if (strings_contain(inquiry->last_flags,
				    argument_as_given(fault->suspects->pdata[i])->text))
			items_add(items, i);
	return items;
}

/* Returns whether the failure was seen again on the way. */
static bool find_cause(const Inquiry *inquiry, Fault *fault)
{
	Prober prober;
	list_suspects(inquiry, fault);
	g_array_set_size(fault->experiments, 0);
	g_autoptr(Items) guess = flags_of_last_build(inquiry, fault);
	prober_init(&prober, inquiry, fault, trial_for_flags);
	prober.oracle.guess = guess;
	prober.experiments = fault->experiments;
	Trial *removal = start_likely_removal(inquiry, fault);
	g_autoptr(Items) cause = search(&prober);
	g_ptr_array_unref(fault->flags);
	fault->flags = flags_of(fault, cause);
	if (removal && removal != removal_of_last(inquiry, fault, cause))
		lab_withdraw(inquiry->lab, removal);
	for (guint i = 0; i < fault->experiments->len; i++)
		if (g_array_index(fault->experiments, Experiment, i).verdict == VERDICT_SAME)
			return true;
	return false;
}

/*
 * Running the whole command again tells which pass failed, and its gain. When the passes were over
 * and the gain is known or not wanted, a cheaper trial that fails confirms just as well.
 */
static bool is_worth_running_again(const Inquiry *inquiry, const Fault *fault)
{
	return fault->failure->position.stage < STAGE_EMIT ||
	       (isnan(inquiry->full_gain) && !inquiry->quick);
}

void flag_cause_find(Inquiry *inquiry, Fault *fault)
{
	if (is_worth_running_again(inquiry, fault) || !find_cause(inquiry, fault)) {
		fault->flaky = !confirm_failure(inquiry, fault);
		if (!fault->flaky)
			find_cause(inquiry, fault);
	}
	/* A quick search of slow runs makes do with the one repeat that it has seen. */
	if (!fault->flaky && !(inquiry->quick && fault->seconds > CHEAP_SECONDS)) {
		bool was_loose = failure_is_loose(fault->failure);
		fault->flaky = !confirm_cause(inquiry, fault);
		if (!fault->flaky && failure_is_loose(fault->failure) && !was_loose)
			find_cause(inquiry,
				   fault); /* Some trials were crashes of this fault after all. */
	}
	if (fault->flaky) {
		g_ptr_array_set_size(fault->flags, 0);
		g_array_set_size(fault->experiments, 0);
		fault->minimal = false;
	}
}

/* NULL if this BOLT has no such switch, or the pass is set already. */
static const Argument *switch_for(const Inquiry *inquiry, const Fault *fault,
				  const DefaultPass *pass)
{
	const Rig *rig = &inquiry->lab->rig;
	if (!rig->command->is_bolt || rig->bolt->major < pass->since)
		return NULL;
	const Argument *off = command_make(rig->command, pass->off, NULL);
	const Argument *given = arguments_find(fault->config->arguments, off->name);
	return given && (!pass->broad || given == off || g_strcmp0(given->value, off->value) == 0)
		       ? NULL
		       : off;
}

/* The items are the passes that stay on. */
static Trial *trial_for_passes(const Prober *prober, const Items *items)
{
	const Arguments *switches = prober->subject;
	Config *config = fault_cause_config(prober->fault);
	for (guint i = 0; i < switches->len; i++) {
		g_autoptr(Config) before = items_contain(items, i) ? NULL : config;
		if (before)
			config = config_adding(before, switches->pdata[i]);
	}
	Trial *trial = lab_trial(prober->inquiry->lab,
				 inquiry_probe(prober->inquiry, prober->fault, config));
	config_unref(config);
	return trial;
}

Arguments *default_pass_cause_find(const Inquiry *inquiry, Fault *fault)
{
	size_t count = 0;
	const DefaultPass *passes = default_passes(&count);
	g_autoptr(Arguments) switches = g_ptr_array_new();
	g_autoptr(Strings) names = strings_new();
	for (size_t i = 0; i < count; i++) {
		const Argument *off =
			passes[i].broad ? NULL : switch_for(inquiry, fault, &passes[i]);
		if (off) {
			g_ptr_array_add(switches, (gpointer)off);
			strings_add(names, passes[i].name);
		}
	}
	Prober prober;
	prober_init(&prober, inquiry, fault, trial_for_passes);
	prober.subject = switches;
	Arguments *needed = g_ptr_array_new();
	g_autoptr(Items) none = items_new();
	if (!switches->len || search_fails(&prober.oracle, none) || prober.oracle.stopped)
		return needed;
	const Failure *other = trial_for_passes(&prober, none)->failure;
	if (other && other->blame == BLAME_OPTIONS)
		return needed; /* A BOLT that lacks one of the switches. */

	g_autoptr(Items) all = items_range(switches->len);
	g_autoptr(Items) cause = search_minimize(&prober.oracle, all);
	for (guint i = 0; i < cause->len && !prober.oracle.stopped; i++) {
		g_ptr_array_add(needed, switches->pdata[items_at(cause, i)]);
		strings_add(fault->default_passes, names->pdata[items_at(cause, i)]);
	}
	return needed;
}

const DefaultPass *broad_switch_find(const Inquiry *inquiry, Fault *fault, size_t *next)
{
	size_t count = 0;
	const DefaultPass *passes = default_passes(&count);
	g_autoptr(Config) cause = fault_cause_config(fault);
	while (*next < count) {
		const DefaultPass *pass = &passes[(*next)++];
		const Argument *off = pass->broad ? switch_for(inquiry, fault, pass) : NULL;
		g_autoptr(Config) config = off ? config_adding(cause, off) : NULL;
		if (config &&
		    inquiry_ask(inquiry, inquiry_probe(inquiry, fault, config)) == VERDICT_PASS)
			return pass;
	}
	return NULL;
}
