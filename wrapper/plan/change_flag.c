/* Dropping, weakening, respelling and adding a flag. */
#include "plan/cost.h"

/* An earlier repeat goes with the flag that overrides it; left behind, it would take effect. */
static bool apply_replacement(const Change *change, Plan *plan)
{
	guint place = 0;
	if (!g_ptr_array_find(plan->arguments, change->old_flag, &place))
		return false;
	if (change->new_flag)
		g_ptr_array_insert(plan->arguments, (gint)place, (gpointer)change->new_flag);
	for (guint i = plan->arguments->len; i-- > 0;) {
		const Argument *argument = plan->arguments->pdata[i];
		if (argument == change->old_flag || argument->overridden_by == change->old_flag)
			g_ptr_array_remove_index(plan->arguments, i);
	}
	return true;
}

static bool apply_addition(const Change *change, Plan *plan)
{
	if (!change->new_flag || arguments_contain(plan->arguments, change->new_flag))
		return false;
	arguments_add_option(plan->arguments, change->new_flag);
	return true;
}

static char *describe_addition(const Argument *flag)
{
	enum { MOST_LISTED = 4 };
	g_auto(GStrv) parts = g_strsplit(flag->text, ",", -1);
	g_autoptr(Strings) entries = strings_from((const char *const *)parts);
	if (!(flag->traits & IS_LIST) || entries->len <= MOST_LISTED)
		return g_strconcat("add ", flag->text, NULL);
	g_autofree char *summary = strings_summary(entries, MOST_LISTED - 1);
	return g_strconcat("add ", summary, NULL);
}

static char *describe(const Change *change, const Facts *facts G_GNUC_UNUSED)
{
	if (!change->old_flag)
		return describe_addition(change->new_flag);
	if (!change->new_flag)
		return g_strconcat("remove ", change->old_flag->text, NULL);
	return g_strdup_printf("replace %s with %s", change->old_flag->text,
			       change->new_flag->text);
}

bool flag_is_for_other_machine(const Argument *flag, const Facts *facts)
{
	return facts && facts->machine && facts->machine != EM_X86_64 &&
	       (flag->traits & (X86_ONLY | (facts->bolt_major < 20 ? X86_ONLY_BEFORE_20 : 0)));
}

static bool is_worthless(const Argument *flag, const Facts *facts)
{
	return (flag->traits & (INERT | WRITES_FILE)) || flag_is_for_other_machine(flag, facts);
}

/* Thousandths of BOLT's gain: rough, but they put the main layout passes above the small ones. */
static unsigned layout_weight(const Argument *flag)
{
	return flag->traits & MAIN_LAYOUT ? 250 : 10;
}

static void weigh_layout(const Change *change, const Argument *given, Loss *loss)
{
	unsigned whole = layout_weight(given), weakened = whole / 10;
	bool was_weakened = change->old_flag && change->old_flag->origin;
	bool is_weakened = change->old_flag && change->new_flag && argument_is_on(change->new_flag);
	unsigned lost = is_weakened ? weakened : was_weakened ? whole - weakened : whole;
	loss->cost.layout_lost += lost;
	loss->beyond_code += given->traits & BEYOND_CODE ? lost : 0;
	if (!change->old_flag)
		strings_addf(loss->unmeasured, "what %s turns off", given->text);
	else
		strings_addf(loss->unmeasured, "%s%s", is_weakened ? "part of " : "", given->text);
}

/* Whether BOLT then rewrites fewer functions. */
static bool narrows(const Change *change, const char *name)
{
	const Argument *old_flag = change->old_flag, *new_flag = change->new_flag;
	if (g_str_equal(name, "lite"))
		return new_flag ? argument_is_on(new_flag) : !argument_is_on(old_flag);
	if (g_str_equal(name, "use-old-text")) /* It turns lite mode off. */
		return !argument_is_on(new_flag) && (new_flag || argument_is_on(old_flag));
	if (g_str_equal(name, "relocs") || g_str_equal(name, "jump-tables"))
		return new_flag && !argument_is_on(new_flag);
	return new_flag && (new_flag->traits & (SKIPS_FUNCTIONS | PICKS_FUNCTIONS));
}

/* The user's demand or gate that the change drops or overrides, or NULL. */
static const Argument *demand_undone(const Change *change, const Argument *flag, const Facts *facts)
{
	if (!facts)
		return NULL;
	if (change->old_flag) {
		/* Another spelling is never less safe. */
		bool is_respelled = change->kind == &respells_flag && change->new_flag;
		return !is_respelled && arguments_contain(facts->demands, flag) ? flag : NULL;
	}
	/* BOLT adds up the lists of a repeated flag. */
	const Argument *demand =
		flag->traits & IS_LIST ? NULL : arguments_find(facts->demands, flag->name);
	return demand && g_strcmp0(demand->value, flag->value) != 0 ? demand : NULL;
}

/* `flag` is the one that goes, or else the one that is added. */
static void weigh_demands(const Change *change, const Argument *flag, const Facts *facts,
			  Loss *loss)
{
	const Argument *demand = demand_undone(change, flag, facts);
	if (demand)
		loss_add_demand(loss, demand, ALL_FUNCTIONS, "");
	if (narrows(change, flag->name))
		loss_leave_functions(loss, facts, ALL_FUNCTIONS / 2,
				     " in the functions that are no longer rewritten");
}

static void weigh(const Change *change, const Facts *facts, Loss *loss)
{
	const Argument *flag = change->old_flag ? change->old_flag : change->new_flag;
	const Argument *given = argument_as_given(flag);
	if (is_worthless(given, facts))
		return;
	loss->cost.flag_changes++;
	weigh_demands(change, flag, facts, loss);
	if (given->traits & KEEPS_DEBUG_INFO) {
		loss->cost.needs_allow |= argument_is_on(given) ? ALLOW_DEBUG_INFO : 0;
		return;
	}
	if ((given->traits & UNMEASURED) && !(change->old_flag && argument_is_demand(given)))
		weigh_layout(change, given, loss);
	loss->changes_counts |= change->kind != &respells_flag || !(given->traits & UNMEASURED);
}

const ChangeKind replaces_flag = {"replace", apply_replacement, describe, weigh};
const ChangeKind respells_flag = {"respell", apply_replacement, describe, weigh};
const ChangeKind adds_flag = {"add", apply_addition, describe, weigh};

Change *change_dropping(const Argument *flag)
{
	return change_new((Change){&replaces_flag, .old_flag = flag});
}

Change *change_replacing(const Command *command, const Argument *flag, const char *word)
{
	return change_new((Change){&replaces_flag, flag, command_make(command, word, flag), NULL});
}

Change *change_respelling(const Command *command, const Argument *flag, const char *word)
{
	const Argument *new_flag = *word ? command_make(command, word, flag) : NULL;
	return change_new((Change){&respells_flag, flag, new_flag, NULL});
}

Change *change_adding(const Argument *flag)
{
	return change_new((Change){&adds_flag, .new_flag = flag});
}
