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

static void drop_if_spared(const Inquiry *inquiry, Fault *fault, bool (*is_dropped)(const Argument *))
{
	const Config *longer = fault->shortest;
	g_autoptr(Arguments) kept = g_ptr_array_new();
	for (guint i = 0; i < longer->arguments->len; i++)
		if (!is_dropped(longer->arguments->pdata[i]))
			g_ptr_array_add(kept, longer->arguments->pdata[i]);
	g_autoptr(Config) shorter = config_new(kept);
	shorter->mends = longer->mends;
	if (is_dropped != selects_functions)
		strings_add_all(shorter->skipped, longer->skipped);
	bool differs = kept->len < longer->arguments->len || shorter->skipped->len < longer->skipped->len;
	if (differs && inquiry_ask(inquiry, inquiry_probe(inquiry, fault, shorter)) == VERDICT_SAME) {
		config_unref(fault->shortest);
		fault->shortest = g_steal_pointer(&shorter);
	}
}

void reproducer_shorten(const Inquiry *inquiry, Fault *fault)
{
	fault->shortest = fault->flaky ? config_ref(fault->config) : fault_cause_config(fault);
	if (fault->flaky || !inquiry->lab->rig.command->is_bolt || fault->failure->blame != BLAME_BOLT)
		return;
	drop_if_spared(inquiry, fault, selects_functions);
	drop_if_spared(inquiry, fault, is_profile);
}

char *reproducer_cut_profile(const Inquiry *inquiry, Fault *fault)
{
	Rig *rig = &inquiry->lab->rig;
	const char *profile = rig->command->profile;
	if (fault->flaky || fault->input_flaw || fault->failure->blame != BLAME_BOLT || !profile ||
	    !arguments_find(fault->shortest->arguments, "data") || profile_format(profile) != PROFILE_FDATA)
		return NULL;
	if (!fault->functions->len)
		function_cause_find(inquiry, fault, (Rival){true, NAN});
	function_sets_find(inquiry, fault, 1);
	if (!fault->function_sets->len)
		return NULL;
	g_autofree char *cut = rig_cut_profile(rig, fault->function_sets->pdata[0]);
	Request probe = inquiry_probe(inquiry, fault, fault->shortest);
	probe.profile = cut;
	return cut && inquiry_ask(inquiry, probe) == VERDICT_SAME ? g_steal_pointer(&cut) : NULL;
}

static Config *spelled_for(Command *command, const Config *own, unsigned version)
{
	Config *config = config_ref(own);
	for (guint i = 0; i < own->arguments->len; i++) {
		const Argument *flag = own->arguments->pdata[i];
		const Respelling *respelling = spelling_for(flag);
		if (!respelling || !respelling->replacement || !spelling_is_refused_by(respelling, version))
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
		Request request = {.purpose = PURPOSE_CANDIDATE, .config = config, .plain = true, .bolt = bolt};
		if (!g_str_equal(bolt->real_path, lab->rig.bolt->real_path))
			g_ptr_array_add(trials, lab_trial(lab, request));
	}
	for (guint i = 0; i < trials->len; i++) {
		const Trial *trial = lab_await(lab, trials->pdata[i], trials);
		if (trial->state != TRIAL_DONE)
			break;
		const Failure *failure = trial->failure;
		OtherBolt other = {g_strdup(trial->bolt->name), trial->bolt->major,
				   failure ? g_strdup_printf("%s: %s", kind_id(failure->kind), failure->message)
					   : NULL};
		g_array_append_val(result->other_bolts, other);
	}
	lab_end_guesses(lab); /* They refer to `bolts`. */
}
