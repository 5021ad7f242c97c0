#include "analysis/prove/rules/folding.h"

/* The function itself, unless it is folded. */
static uint64_t twin_of(const Walk *walk, uint64_t function)
{
	const GArray *folds = walk->pairing->folds;
	guint count = spans_starting_until(folds, function);
	const Entry *fold = count ? &g_array_index(folds, Entry, count - 1) : NULL;
	return fold && fold->addresses[SIDE_INPUT] == function ? fold->addresses[SIDE_OUTPUT]
							       : function;
}

bool folding_gives_twin(const Walk *walk, uint64_t input, uint64_t output)
{
	if (input == output)
		return false;
	if (twin_of(walk, input) == output)
		return true;
	const Routine *callee = image_routine_at(walk_image(walk, SIDE_INPUT), input),
		      *twin = image_routine_at(walk_image(walk, SIDE_OUTPUT), output);
	if (!walk->further_twins || twin_of(walk, input) != twin_of(walk, output) || !callee ||
	    callee->address != input || !twin || twin->address != output)
		return false;
	g_array_append_vals(walk->further_twins, &(Entry){{input, output}}, 1);
	return true;
}
