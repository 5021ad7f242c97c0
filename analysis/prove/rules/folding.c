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
	if (!walk->further_twins || twin_of(walk, input) != twin_of(walk, output) ||
	    !image_starts_routine(walk_image(walk, SIDE_INPUT), input) ||
	    !image_starts_routine(walk_image(walk, SIDE_OUTPUT), output))
		return false;
	g_array_append_vals(walk->further_twins, &(Entry){{input, output}}, 1);
	return true;
}

bool folding_enters_fragment(Pair *pair)
{
	const Walk *walk = pair->walk;
	const Event *jump = pair_event(pair, SIDE_OUTPUT);
	if (jump->kind != EVENT_JUMP || !jump->destination)
		return false;
	const Routine *fragment = image_routine_at(walk_image(walk, SIDE_INPUT),
						   pair_event(pair, SIDE_INPUT)->address);
	const Entry *entry = fragment && fragment->is_fragment
				     ? pairing_entry(walk->pairing, SIDE_INPUT, fragment->address)
				     : NULL;
	Value pointer = state_register(pair->state, walk->machine->stack_pointer)[SIDE_OUTPUT];
	return entry && entry->addresses[SIDE_OUTPUT] == jump->destination &&
	       value_is_in_stack(pointer) && !pointer.offset;
}
