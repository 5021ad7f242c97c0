#include "recover/reproducer.h"

#include <math.h>

#include "bolt/spelling.h"
#include "recover/function_cause.h"

static bool selects_functions(const Argument *argument)
{
	return argument->traits & (SKIPS_FUNCTIONS | PICKS_FUNCTIONS);
}

static bool is_profile(const Argument *argument)
{
	return g_str_equal(argument->name, "data");
}

/* The configuration without some arguments if it fails the same way, else a reference to it. */
static Config *drop_if_spared(const Inquiry *inquiry, const Fault *fault, const Config *longer,
			      bool (*is_dropped)(const Argument *))
{
	if (fault->flaky || !inquiry->lab->rig.command->is_bolt ||
	    fault->failure->blame != BLAME_BOLT)
		return config_ref(longer);
	g_autoptr(Arguments) kept = g_ptr_array_new();
	for (guint i = 0; i < longer->arguments->len; i++)
		if (!is_dropped(longer->arguments->pdata[i]))
			g_ptr_array_add(kept, longer->arguments->pdata[i]);
	g_autoptr(Config) shorter = config_new(kept);
	shorter->mends = longer->mends;
	if (is_dropped != selects_functions)
		strings_add_all(shorter->skipped, longer->skipped);
	bool differs =
		kept->len < longer->arguments->len || shorter->skipped->len < longer->skipped->len;
	bool spared = differs &&
		      inquiry_ask(inquiry, inquiry_probe(inquiry, fault, shorter)) == VERDICT_SAME;
	return config_ref(spared ? shorter : longer);
}

static Config *cause_on_all_functions(const Inquiry *inquiry, const Fault *fault)
{
	g_autoptr(Config) cause =
		fault->flaky ? config_ref(fault->config) : fault_cause_config(fault);
	return drop_if_spared(inquiry, fault, cause, selects_functions);
}

void reproducer_shorten(const Inquiry *inquiry, Fault *fault)
{
	g_autoptr(Config) config = cause_on_all_functions(inquiry, fault);
	fault->shortest = drop_if_spared(inquiry, fault, config, is_profile);
}

/* One function is enough here, so the search may stop as soon as it can. */
static double unbeatable(void *context G_GNUC_UNUSED)
{
	return INFINITY;
}

/* Those that the fault needs; if it needs none, any one keeps the profile valid. */
static Strings *functions_to_keep(const Inquiry *inquiry, Fault *fault)
{
	const Facts *facts = inquiry->lab->rig.facts;
	if (!fault->functions->len)
		function_cause_find(inquiry, fault, (Rival){unbeatable, NULL});
	function_sets_find(inquiry, fault, 1);
	if (fault->function_sets->len)
		return g_ptr_array_ref(fault->function_sets->pdata[0]);
	Strings *hottest = strings_new();
	if (facts->functions->len)
		strings_add(hottest, facts_name(facts, 0));
	return hottest;
}

void reproducer_prepare_bundle(const Inquiry *inquiry, Fault *fault, Result *result)
{
	Rig *rig = &inquiry->lab->rig;
	const char *profile = rig->command->profile;
	result->bundled = cause_on_all_functions(inquiry, fault);
	if (fault->flaky || fault->failure->blame != BLAME_BOLT || !profile ||
	    profile_format(profile) != PROFILE_FDATA || rig->facts->flaws[MEND_PROFILE])
		return;
	/* The search is only for the profile's sake, so what it finds is not reported. */
	guint reported = fault->functions->len;
	bool more_functions = fault->more_functions;
	g_autoptr(Strings) functions = functions_to_keep(inquiry, fault);
	g_ptr_array_set_size(fault->functions, (gint)reported);
	fault->more_functions = more_functions;

	g_autofree char *cut = rig_cut_profile(rig, functions);
	Request probe = inquiry_probe(inquiry, fault, result->bundled);
	probe.profile = cut;
	if (cut && inquiry_ask(inquiry, probe) == VERDICT_SAME)
		result->cut_profile = g_steal_pointer(&cut);
}

static Config *spelled_for(Command *command, const Config *own, unsigned version)
{
	Config *config = config_ref(own);
	for (guint i = 0; i < own->arguments->len; i++) {
		const Argument *flag = own->arguments->pdata[i];
		const Respelling *respelling = spelling_for(flag);
		if (!respelling || !respelling->replacement ||
		    !spelling_is_refused_by(respelling, version))
			continue;
		g_autoptr(Config) before = config;
		config = config_respelling(before, command, flag, respelling->replacement);
	}
	return config;
}

void reproducer_try_other_bolts(const Inquiry *inquiry, const Config *own, Result *result)
{
	Lab *lab = inquiry->lab;
	g_autoptr(GPtrArray) bolts = program_installed_bolts();
	g_autoptr(GPtrArray) trials = g_ptr_array_new();
	for (guint i = 0; i < bolts->len; i++) {
		const Program *bolt = bolts->pdata[i];
		g_autoptr(Config) config = spelled_for(lab->rig.command, own, bolt->major);
		Request request = {.purpose = PURPOSE_CANDIDATE,
				   .config = config,
				   .plain = true,
				   .bolt = bolt};
		if (!g_str_equal(bolt->real_path, lab->rig.bolt->real_path))
			g_ptr_array_add(trials, lab_trial(lab, request));
	}
	for (guint i = 0; i < trials->len; i++) {
		const Trial *trial = lab_await(lab, trials->pdata[i], trials);
		if (trial->state != TRIAL_DONE)
			break;
		const Failure *failure = trial->failure;
		OtherBolt other = {g_strdup(trial->bolt->name), trial->bolt->major,
				   failure ? g_strdup_printf("%s: %s", kind_id(failure->kind),
							     failure->message)
					   : NULL};
		g_array_append_val(result->other_bolts, other);
	}
	lab_end_guesses(lab); /* They refer to `bolts`. */
}
