#include "analysis/prove/rules/renaming.h"

bool renaming_may_forget_saved(const Walk *walk)
{
	const Callee *own =
		callees_alone_at(walk->callees, walk_routine(walk, SIDE_INPUT)->address);
	return own->is_known && !((own->reads | own->updates) & walk->saved);
}
