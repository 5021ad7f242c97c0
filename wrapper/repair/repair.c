#include "repair/repair.h"

#include <math.h>

static void describe_changes(const Plan *plan, const Facts *facts, Repair *repair)
{
	for (guint i = 0; i < plan->changes->len; i++) {
		const Change *change = plan->changes->pdata[i];
		g_ptr_array_add(repair->steps, change->kind->describe(change, facts));
		if (change->kind == &mends_input)
			strings_add(repair->input_changes, repair->steps->pdata[i]);
	}
}

Repair *repair_new(const Trial *verified, const Facts *facts, FullGain full_gain)
{
	const Plan *plan = verified->plan;
	const Verification *verification = verified->verification;
	g_autoptr(Arguments) removed = plan_removed(plan);
	g_autoptr(Arguments) added = plan_added(plan);
	g_autoptr(Arguments) spelled = plan_spell(plan, facts);
	Repair repair = {
		.steps = strings_new(),
		.removed = arguments_texts(removed),
		.added = arguments_texts(added),
		.skipped = g_ptr_array_ref(plan->skipped),
		.mends = g_ptr_array_ref(plan->mends),
		.input_changes = strings_new(),
		.output_mends = verification ? g_ptr_array_ref(verification->mends) : strings_new(),
		.output_changes =
			verification ? g_ptr_array_ref(verification->deeds) : strings_new(),
		.arguments = arguments_words(spelled),
		.flags = strings_new(),
		.loss = loss_of(plan->changes, facts, verified->gain),
		.tested = verified->tested,
		.bolt = g_strdup(plan->bolt),
	};
	describe_changes(plan, facts, &repair);
	for (guint i = 0; i < spelled->len; i++) {
		const Argument *argument = spelled->pdata[i];
		if (*argument->name && !argument_is_main_file(plan->command, argument))
			strings_add_all(repair.flags, argument->words);
	}

	/* What a part of the profile that was lost would have gained cannot be counted. */
	repair.gain_kept = gain_share(verified->gain, full_gain.counted);
	repair.work_kept = work_share(&repair.loss, verification ? &verification->footprints : NULL,
				      full_gain);
	if (repair.loss.input_losses->len)
		repair.gain_kept = NAN;
	else if (!repair.loss.changes_counts && (repair.mends->len || repair.output_mends->len))
		repair.gain_kept = 1;
	return g_memdup2(&repair, sizeof repair);
}

void repair_free(Repair *repair)
{
	Strings *lists[] = {repair->steps,	   repair->removed, repair->added,
			    repair->skipped,	   repair->mends,   repair->input_changes,
			    repair->arguments,	   repair->flags,   repair->output_mends,
			    repair->output_changes};
	for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
		g_ptr_array_unref(lists[i]);
	g_free(repair->bolt);
	loss_clear(&repair->loss);
	g_free(repair);
}
