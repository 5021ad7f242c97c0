#include "recover/memory.h"

/* In the journal: the repair, whether it ran plainly, and whether its output could be published. */
#define CONCLUSION_TYPE "(" CONFIG_VARIANT "bb)"
/* In the history: the repair, and the flags that were blamed. */
#define LAST_KEY "repair"
#define LAST_TYPE "(" CONFIG_VARIANT "aay)"

/* The options that shape the course of a search, though not the verdict of a trial. */
static char *conclusion_key(const Inquiry *inquiry)
{
	const Settings *settings = inquiry->lab->rig.settings;
	return g_strdup_printf("conclusion-%d-%d-%u", settings->quick, settings->blind,
			       settings->allow);
}

static bool can_run(Rig *rig, const Config *config)
{
	for (Mend mend = 0; config && mend < MEND_COUNT; mend++)
		if ((config->mends & 1U << mend) && !rig_mend(rig, mend))
			return false;
	/* A shorter -funcs list is spelled from the facts. */
	return config &&
	       (!arguments_have_trait(config->arguments, PICKS_FUNCTIONS) || rig_inspect(rig));
}

void memory_resume(Inquiry *inquiry, Cache *cache)
{
	Lab *lab = inquiry->lab;
	if (!cache || !cache_knows_command(cache))
		return;
	lab->journal = cache_journal(cache);
	g_autofree char *key = conclusion_key(inquiry);
	g_autoptr(GVariant) conclusion = records_get(lab->journal, key, CONCLUSION_TYPE);
	if (!conclusion)
		return;
	g_autoptr(GVariant) packed = NULL;
	gboolean plain = FALSE, is_final = FALSE;
	g_variant_get(conclusion, "(@*bb)", &packed, &plain, &is_final);
	g_autoptr(Config) config = config_from_variant(packed, lab->rig.command);
	lab->no_guesses = true;
	if (is_final && can_run(&lab->rig, config))
		inquiry->replayed = lab_start_afresh(
			lab,
			(Request){.purpose = PURPOSE_CANDIDATE, .config = config, .plain = plain});
}

void memory_begin_search(Inquiry *inquiry, Cache *cache, const Trial *failed)
{
	Lab *lab = inquiry->lab;
	if (!cache)
		return;
	lab->journal = cache_journal(cache);
	lab_record(lab, failed);
	g_autoptr(GVariant) last = records_get(cache_history(cache), LAST_KEY, LAST_TYPE);
	if (!last)
		return;
	g_autoptr(GVariant) packed = NULL;
	g_autoptr(GVariant) flags = NULL;
	g_variant_get(last, "(@*@*)", &packed, &flags);
	g_ptr_array_unref(inquiry->last_flags);
	inquiry->last_flags = strings_from_variant(flags);
	inquiry->last = config_from_variant(packed, lab->rig.command);
	if (inquiry->last && !inquiry->last->mends)
		lab_prefetch(lab, lab_trial(lab, inquiry_candidate(inquiry, inquiry->last)));
}

void memory_keep(const Inquiry *inquiry, Cache *cache, const Trial *repair, const GPtrArray *faults,
		 bool is_final)
{
	const Lab *lab = inquiry->lab;
	g_autoptr(Strings) flags = strings_new();
	bool depends_on_inputs_alone = true;
	for (guint i = 0; i < faults->len; i++) {
		const Fault *fault = faults->pdata[i];
		g_autoptr(Strings) texts = fault_flag_texts(fault);
		strings_add_all(flags, texts);
		depends_on_inputs_alone &= !fault->flaky && fault->failure->kind != KIND_MEMORY;
	}
	if (!lab->journal || !depends_on_inputs_alone) {
		memory_drop(inquiry);
		return;
	}
	if (lab->cut_short)
		return; /* The next run goes on from the journal. */
	g_autoptr(GVariant) config =
		g_variant_ref_sink(config_to_variant(repair->config, lab->rig.command));
	g_autofree char *key = conclusion_key(inquiry);
	records_put(lab->journal, key, g_variant_new("(@*bb)", config, repair->plain, is_final));
	records_put(cache_history(cache), LAST_KEY,
		    g_variant_new("(@*@*)", config, strings_to_variant(flags)));
}

void memory_drop(const Inquiry *inquiry)
{
	if (inquiry->lab->journal && !inquiry->lab->cut_short)
		records_discard(inquiry->lab->journal);
}
