#include "analysis/prove/rules/inlining.h"
#include "analysis/prove/rules/frames.h"

enum { DEEPEST_INLINING = 256 };

static guint inlining_for(Walk *walk, Point site)
{
	guint depth = walk_inlining(walk, site.inlining)->depth + 1;
	for (guint i = walk->inlinings->len; --i > 0;)
		if (walk_inlining(walk, i)->return_address == site.address &&
		    walk_inlining(walk, i)->parent == site.inlining)
			return i;
	g_array_append_vals(walk->inlinings,
			    &(Inlining){site.address, site.inlining, depth, site.call}, 1);
	return walk->inlinings->len - 1;
}

static Value return_address_of(guint inlining)
{
	return value_unknown(hash_pair(inlining, 0x72657475726e), WHOLE);
}

bool inlining_step_in(Pair *pair, Point *inside)
{
	Walk *walk = pair->walk;
	const Machine *machine = walk->machine;
	const Event *call = pair_event(pair, SIDE_INPUT);
	*inside = (Point){call->destination, .is_entry = true};
	if (!call->destination || call->kind != EVENT_CALL)
		return call->destination;
	if (event_links_otherwise(call))
		return false;
	if (walk_inlining(walk, call->next.inlining)->depth == DEEPEST_INLINING)
		return walk_give_up(walk, "its calls are inlined more deeply than is followed");

	inside->inlining = inlining_for(walk, call->next);
	Value address = return_address_of(inside->inlining);
	if (machine->link_register != NO_REGISTER) {
		state_register(pair->state, machine->link_register)[SIDE_INPUT] = address;
		return true;
	}
	Value *pointer = &state_register(pair->state, machine->stack_pointer)[SIDE_INPUT];
	pointer->offset -= machine->return_address_size;
	return !value_is_in_stack(*pointer) ||
	       state_store(pair->state, SIDE_INPUT,
			   (Slot){address, (int32_t)pointer->offset, WHOLE, .is_private = true}) ||
	       walk_give_up(walk, "its frame has more slots than are followed");
}

Point inlining_step_out(Pair *pair, Point inside)
{
	Walk *walk = pair->walk;
	const Machine *machine = walk->machine;
	const Inlining *inlining = walk_inlining(walk, inside.inlining);
	Value *pointer = &state_register(pair->state, machine->stack_pointer)[SIDE_INPUT];
	Value expected = return_address_of(inside.inlining), found = expected;
	if (machine->link_register != NO_REGISTER)
		found = state_register(pair->state, machine->link_register)[SIDE_INPUT];
	else if (value_is_in_stack(*pointer))
		found = state_load(pair->state, SIDE_INPUT, (int64_t)pointer->offset, WHOLE,
				   GAP_MEMORY);
	if (!values_agree(found, expected))
		walk_give_up(walk, "inlined code may not return to where it was called");

	if (machine->return_address_size && value_is_in_stack(*pointer) &&
	    walk->method.frame != FRAME_SHARED)
		state_erase(pair->state, SIDE_INPUT, (int64_t)pointer->offset, WHOLE);
	pointer->offset += machine->return_address_size;
	frames_note_stack_pointer(pair, SIDE_INPUT);
	return (Point){inlining->return_address, .call = inlining->call,
		       .inlining = inlining->parent, .has_run_on = true};
}
