#include "recover/inquiry.h"

#include <math.h>

void inquiry_init(Inquiry *inquiry, Lab *lab)
{
	*inquiry = (Inquiry){
		.lab = lab,
		.quick = lab->rig.settings->quick,
		.last_flags = strings_new(),
		.faults = g_ptr_array_new_with_free_func((GDestroyNotify)fault_free),
		.full_gain = NAN,
		.solved = g_hash_table_new_full(NULL, NULL, NULL, g_free),
	};
}

void inquiry_clear(Inquiry *inquiry)
{
	if (inquiry->last)
		config_unref((Config *)inquiry->last);
	g_ptr_array_unref(inquiry->last_flags);
	g_ptr_array_unref(inquiry->faults);
	g_hash_table_unref(inquiry->solved);
}

void inquiry_note_gain(Inquiry *inquiry, const Trial *failed)
{
	g_autoptr(Arguments) removed = config_removed(failed->config, inquiry->lab->rig.command);
	bool is_full = !removed->len && !failed->config->skipped->len;
	bool read_whole_profile = !g_str_equal(failed->failure->headline, "profile");
	if (is_full && read_whole_profile && isnan(inquiry->full_gain))
		inquiry->full_gain = failed->gain;
}

Fault *inquiry_add_fault(Inquiry *inquiry, const Trial *failed, Fault *previous)
{
	Fault *fault = fault_new(failed, previous);
	g_ptr_array_add(inquiry->faults, fault);
	inquiry_note_gain(inquiry, failed);
	return fault;
}

Request inquiry_candidate(const Inquiry *inquiry, const Config *config)
{
	return (Request){.purpose = PURPOSE_CANDIDATE, .config = config, .plain = inquiry->plain};
}

Request inquiry_probe(const Inquiry *inquiry, const Fault *fault, const Config *config)
{
	return (Request){.purpose = PURPOSE_PROBE,
			 .config = config,
			 .plain = inquiry->plain,
			 .sought = fault->failure};
}

Verdict inquiry_ask(const Inquiry *inquiry, Request probe)
{
	return trial_verdict(lab_run(inquiry->lab, probe), probe.sought);
}

GPtrArray *inquiry_suspects(const Inquiry *inquiry, const Fault *fault)
{
	const Rig *rig = &inquiry->lab->rig;
	if (rig->settings->blind || !rig->facts)
		return g_ptr_array_new();
	GPtrArray *findings = findings_fitting(rig->facts->findings, fault->failure);
	for (const Fault *earlier = fault->previous; earlier; earlier = earlier->previous)
		if (earlier->input_flaw) /* What was mended cannot be the cause again. */
			g_ptr_array_remove(findings, (gpointer)earlier->finding);
	return findings;
}

static Verdict judge(void *context, const GPtrArray *batch)
{
	Prober *prober = context;
	g_autoptr(GPtrArray) trials = g_ptr_array_new();
	for (guint i = 0; i < batch->len; i++)
		g_ptr_array_add(trials, prober->trial_for(prober, batch->pdata[i]));
	const Trial *trial = lab_await(prober->inquiry->lab, trials->pdata[0], trials);
	Verdict verdict = trial_verdict(trial, prober->fault->failure);
	if (verdict == VERDICT_SAME)
		fault_take_evidence(prober->fault, trial->failure);
	if (prober->experiments && verdict != VERDICT_UNJUDGED) {
		Experiment experiment = {g_array_copy(batch->pdata[0]), verdict};
		g_array_append_val(prober->experiments, experiment);
	}
	return verdict;
}

void prober_init(Prober *prober, const Inquiry *inquiry, Fault *fault,
		 Trial *(*trial_for)(const Prober *prober, const Items *items))
{
	*prober = (Prober){.oracle = {judge, prober, lab_width(inquiry->lab), NULL, false},
			   .inquiry = inquiry,
			   .fault = fault,
			   .trial_for = trial_for};
}
