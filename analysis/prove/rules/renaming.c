#include "analysis/prove/rules/renaming.h"

void renaming_check_exit(Pair *pair)
{
	Walk *walk = pair->walk;
	if (!walk->method.forgets_saved || walk_has_frame(walk, pair->state, SIDE_INPUT))
		return;
	for (RegisterSet left = walk->saved & ~walk->machine->vectors; left;) {
		unsigned reg = register_take(&left);
		if (!values_agree(state_register(pair->state, reg)[SIDE_OUTPUT],
				  value_at_entry(reg)))
			walk_give_up(walk, "it may not give a saved register back");
	}
}

bool renaming_may_forget_saved(const Walk *walk)
{
	/* BOLT renames on no other machine. */
	if (walk->machine != &x86_64_machine)
		return false;
	const Callee *own = callees_at(walk->callees, walk_routine(walk, SIDE_INPUT)->address);
	return own->is_known && !((own->reads | own->updates) & walk->saved) &&
	       (walk->frame.has_partial_write || (!own->is_leaf && !own->uses_early));
}
