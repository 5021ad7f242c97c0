#include "diagnose/flag_cause.h"

#include "diagnose/confirm.h"

enum { HINTS_TRIED = 2 };

/* Demands first, since a search then finds that they can stay; what changes nothing comes last. */
static int order_of(const Argument *flag, const char *failing_pass)
{
	if ((flag->traits & KEEPS_DEBUG_INFO) || argument_is_demand(flag))
		return 0;
	if (failing_pass && g_strcmp0(flag->pass, failing_pass) == 0)
		return 1;
	return (flag->traits & INERT) || !argument_is_on(flag) ? 3 : 2;
}

static int compare_suspects(gconstpointer left, gconstpointer right, gpointer pass)
{
	return order_of(*(Argument *const *)left, pass) - order_of(*(Argument *const *)right, pass);
}

static void list_suspects(const Diagnosis *diagnosis, Fault *fault)
{
	g_ptr_array_unref(fault->suspects);
	fault->suspects = plan_searchable(fault->plan);
	g_ptr_array_sort_with_data(
		fault->suspects, compare_suspects,
		diagnosis->session->settings->blind ? NULL : fault->failure->position.pass);
}

static Arguments *flags_of(const Fault *fault, const Items *items)
{
	Arguments *flags = g_ptr_array_new();
	for (guint i = 0; i < items->len; i++)
		g_ptr_array_add(flags, fault->suspects->pdata[items_at(items, i)]);
	return flags;
}

static const Trial *trial_for_flags(const Prober *prober, const Items *items)
{
	const Diagnosis *diagnosis = prober->diagnosis;
	const Fault *fault = prober->fault;
	g_autoptr(Arguments) flags = flags_of(fault, items);
	g_autoptr(Plan) plan = plan_keeping(fault->plan, flags);
	guint left_out = fault->suspects->len - items->len;

	/* Without just one flag it may be the repair, so it runs in its final form. */
	bool may_repair = left_out == 1 && !fault->failure->is_mended &&
			  !failure_resists_mend(fault->failure);
	return scheduler_trial(diagnosis->scheduler,
			       left_out == 0 ? diagnosis_evidence(diagnosis, plan)
			       : may_repair  ? diagnosis_candidate(diagnosis, plan)
					     : diagnosis_probe(diagnosis, fault, plan));
}

static Items *items_named(const Fault *fault, const Strings *texts)
{
	Items *items = items_new();
	for (guint i = 0; texts && i < fault->suspects->len; i++)
		if (strings_contain(texts, argument_as_given(fault->suspects->pdata[i])->text))
			items_add(items, i);
	return items;
}

/* The candidate without the last of these flags, or NULL if that one may not go. */
static const Trial *removal_of_last(const Prober *prober, const Items *items)
{
	const Fault *fault = prober->fault;
	const Argument *last =
		items->len ? fault->suspects->pdata[items_at(items, items->len - 1)] : NULL;
	if (!last || (last->traits & KEEPS_DEBUG_INFO))
		return NULL;
	g_autoptr(Plan) plan = plan_with_one(fault->plan, change_dropping(last));
	return scheduler_trial(prober->diagnosis->scheduler,
			       diagnosis_candidate(prober->diagnosis, plan));
}

/* The flags of the first known fault that do fail, or NULL. Its repair runs beside the probe. */
static Items *failing_hint(Prober *prober, bool starts_repair)
{
	Scheduler *scheduler = prober->diagnosis->scheduler;
	g_autoptr(GPtrArray) findings = diagnosis_suspects(prober->diagnosis, prober->fault);
	for (guint i = 0; i < MIN(findings->len, HINTS_TRIED); i++) {
		const Finding *finding = findings->pdata[i];
		g_autoptr(Strings) texts = arguments_texts(finding->flags);
		g_autoptr(Items) items = items_named(prober->fault, texts);
		const Trial *removal = starts_repair ? removal_of_last(prober, items) : NULL;
		if (removal)
			scheduler_prefetch(scheduler, removal);
		bool fails = search_fails(&prober->oracle, items);
		if (removal)
			scheduler_withdraw(scheduler, removal);
		if (fails)
			return g_steal_pointer(&items);
	}
	return NULL;
}

static Items *search_coarsely(Prober *prober)
{
	Fault *fault = prober->fault;
	g_autoptr(Items) hint = failing_hint(prober, true);
	const Trial *removal = hint ? removal_of_last(prober, hint) : NULL;
	if (removal) {
		removal = scheduler_await(prober->diagnosis->scheduler, removal, NULL);
		Verdict verdict = trial_verdict(removal, fault->failure);
		fault->minimal = hint->len == 1 && verdict == VERDICT_PASS;
		if (verdict != VERDICT_SAME)
			return g_steal_pointer(&hint);
	}

	g_autoptr(Items) all = items_range(fault->suspects->len);
	Items *prefix = search_prefix(&prober->oracle, hint ? hint : all);
	fault->minimal = prefix->len <= 1 && !prober->oracle.stopped;
	return prefix;
}

/* It starts as search_coarsely() does, so those trials are not run again. */
static Items *search_minimally(Prober *prober)
{
	g_autoptr(Items) hint = failing_hint(prober, false);
	g_autoptr(Items) all = items_range(prober->fault->suspects->len);
	Items *cause = search_minimize(&prober->oracle, hint ? hint : all);
	prober->fault->minimal = !prober->oracle.stopped;
	return cause;
}

/* Returns whether the failure was seen again on the way. */
static bool find_cause(const Diagnosis *diagnosis, Fault *fault, Items *(*search)(Prober *))
{
	Prober prober;
	g_autoptr(Items) guess = items_named(fault, diagnosis->guessed_flags);
	prober_init(&prober, diagnosis, fault, trial_for_flags);
	prober.oracle.guess = guess;
	prober.experiments = g_array_set_size(fault->experiments, 0);

	g_autoptr(Items) cause = search(&prober);
	if (!prober.oracle.stopped || !fault->flags->len || cause->len < fault->flags->len) {
		g_ptr_array_unref(fault->flags);
		fault->flags = flags_of(fault, cause);
	}
	fault->confirmed = false;
	diagnosis_name_fault(diagnosis, fault);

	for (guint i = 0; i < fault->experiments->len; i++)
		if (g_array_index(fault->experiments, Experiment, i).verdict == VERDICT_SAME)
			return true;
	return false;
}

static void blame_nothing(Fault *fault)
{
	g_ptr_array_set_size(fault->flags, 0);
	g_array_set_size(fault->experiments, 0);
	fault->flaky = true;
	fault->minimal = false;
	fault->finding = NULL;
}

void flag_cause_narrow(Diagnosis *diagnosis, Fault *fault)
{
	/* Running the whole command again tells which pass failed. When the passes were over, a
	 * cheaper trial that fails confirms just as well. */
	const Failure *failure = fault->failure;
	bool is_late = failure->position.stage >= STAGE_EMIT || failure->kind == KIND_BAD_OUTPUT;
	list_suspects(diagnosis, fault);
	if (is_late && find_cause(diagnosis, fault, search_coarsely))
		return;

	if (!confirm_failure(diagnosis, fault)) {
		blame_nothing(fault);
		return;
	}
	list_suspects(diagnosis, fault);
	find_cause(diagnosis, fault, search_coarsely);
}

void flag_cause_confirm(Diagnosis *diagnosis, Fault *fault)
{
	if (fault->flaky || fault->confirmed)
		return;
	bool was_loose = failure_is_loose(fault->failure);
	if (!confirm_cause(diagnosis, fault))
		blame_nothing(fault);
	else if (failure_is_loose(fault->failure) && !was_loose)
		/* Some trials were crashes of this fault after all. */
		find_cause(diagnosis, fault, search_minimally);
	fault->confirmed = true;
}

void flag_cause_sharpen(Diagnosis *diagnosis, Fault *fault)
{
	if (!fault->flaky && !fault->minimal)
		find_cause(diagnosis, fault, search_minimally);
	flag_cause_confirm(diagnosis, fault);
}

/* NULL when no known fault fits. */
static Items *first_hint(const Diagnosis *diagnosis, Fault *fault)
{
	g_autoptr(GPtrArray) findings = diagnosis_suspects(diagnosis, fault);
	if (!findings->len)
		return NULL;
	g_autoptr(Strings) texts = arguments_texts(((const Finding *)findings->pdata[0])->flags);
	list_suspects(diagnosis, fault);
	return items_named(fault, texts);
}

/* The facts alone say that BOLT must refuse these inputs, under any flags, and it has. */
static bool is_certain(const Diagnosis *diagnosis, const Fault *fault)
{
	g_autoptr(GPtrArray) findings = diagnosis_suspects(diagnosis, fault);
	const Finding *finding = findings->len ? findings->pdata[0] : NULL;
	return finding && finding->level == LEVEL_ERROR && finding->hazard->mend &&
	       !finding->hazard->flags && fault->failure->kind == KIND_ERROR;
}

void flag_cause_prefetch(const Diagnosis *diagnosis, Fault *fault)
{
	Prober prober;
	prober_init(&prober, diagnosis, fault, trial_for_flags);
	g_autoptr(Items) hint = first_hint(diagnosis, fault);
	if (hint && !is_certain(diagnosis, fault))
		scheduler_prefetch(diagnosis->scheduler, trial_for_flags(&prober, hint));
}

/* Defects of one kind can have several causes, and the one that is shown must have this one. */
static void choose_example(Fault *fault, const Trial *with_cause)
{
	const Verification *evidence = trial_evidence(with_cause, fault->failure);
	if (!fault->verification || !evidence || fault->failure->by_test)
		return;
	DefectKind kind = failure_defect(fault->failure);
	g_autoptr(Strings) functions = verification_functions(evidence, kind);
	const Defect *example = verification_first_fault(fault->verification, kind, functions);
	if (example)
		text_set(&fault->failure->message, example->message);
}

/* Most defects that the checks find come of the flags that a known fault names, or of none. */
static bool take_hint(const Diagnosis *diagnosis, Fault *fault)
{
	Prober prober;
	prober_init(&prober, diagnosis, fault, trial_for_flags);
	prober.oracle.width = 1;
	prober.experiments = g_array_set_size(fault->experiments, 0);
	list_suspects(diagnosis, fault);
	g_autoptr(Items) hint = failing_hint(&prober, false);
	if (!hint)
		return false;
	bool is_cheap = fault_is_cheap(diagnosis, fault);
	g_autoptr(Items) cause =
		is_cheap && hint->len ? search_minimize(&prober.oracle, hint) : g_array_ref(hint);
	g_ptr_array_unref(fault->flags);
	fault->flags = flags_of(fault, cause);
	choose_example(fault, trial_for_flags(&prober, cause));
	fault->minimal = (is_cheap || !cause->len) && !prober.oracle.stopped;
	diagnosis_name_fault(diagnosis, fault);
	return true;
}

void flag_cause_attribute(Diagnosis *diagnosis, Fault *fault)
{
	if (is_certain(diagnosis, fault)) {
		fault->minimal = fault->confirmed = true;
		diagnosis_name_fault(diagnosis, fault);
		return;
	}
	if (!take_hint(diagnosis, fault))
		flag_cause_narrow(diagnosis, fault);
	/* It has come twice, and neither a check nor an error has luck in it. A crash may have. */
	fault->confirmed =
		!fault->flaky && (fault->verification || fault->failure->kind == KIND_ERROR ||
				  fault->seconds > CHEAP_SECONDS);
}
