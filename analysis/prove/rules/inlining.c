#include "analysis/prove/rules/inlining.h"
#include "analysis/prove/rules/frames.h"

enum { DEEPEST_INLINING = 256 };

static guint inlining_for(Walk *walk, Point site)
{
	for (guint i = walk->inlinings->len; --i > 0;)
		if (walk_inlining(walk, i)->return_address == site.address &&
		    walk_inlining(walk, i)->parent == site.inlining)
			return i;
	const Inlining *parent = walk_inlining(walk, site.inlining);
	Throw thrown = exception_tables_at(walk->exceptions[SIDE_INPUT], site.address);
	Inlining inlining = {site.address, site.inlining, parent->depth + 1, site.call,
			     parent->has_landing_pad || thrown.kind == THROW_LANDS};
	g_array_append_val(walk->inlinings, inlining);
	/* Only a call in the inlined code leads there, and the walk follows each. */
	if (thrown.kind == THROW_LANDS)
		g_array_append_vals(walk->dead_ends, &(Match){{thrown.landing_pad, 0}}, 1);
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

static bool would_return(Pair *pair, guint inlining)
{
	const Machine *machine = pair->walk->machine;
	Value pointer = state_register(pair->state, machine->stack_pointer)[SIDE_INPUT];
	Value expected = return_address_of(inlining), found = expected;
	if (machine->link_register != NO_REGISTER)
		found = state_register(pair->state, machine->link_register)[SIDE_INPUT];
	else if (value_is_in_stack(pointer))
		found = state_load(pair->state, SIDE_INPUT, (int64_t)pointer.offset, WHOLE,
				   GAP_MEMORY);
	return values_agree(found, expected);
}

Point inlining_step_out(Pair *pair, Point inside)
{
	Walk *walk = pair->walk;
	const Machine *machine = walk->machine;
	const Inlining *inlining = walk_inlining(walk, inside.inlining);
	Value *pointer = &state_register(pair->state, machine->stack_pointer)[SIDE_INPUT];
	if (!would_return(pair, inside.inlining))
		walk_give_up(walk, "inlined code may not return to where it was called");

	if (machine->return_address_size && value_is_in_stack(*pointer) &&
	    walk->method.frame != FRAME_SHARED)
		state_erase(pair->state, SIDE_INPUT, (int64_t)pointer->offset, WHOLE);
	pointer->offset += machine->return_address_size;
	frames_note_stack_pointer(pair, SIDE_INPUT);
	return (Point){inlining->return_address, .call = inlining->call,
		       .inlining = inlining->parent, .has_run_on = true};
}

bool inlining_step_into_fragment(Pair *pair, Point target)
{
	const Image *image = walk_image(pair->walk, SIDE_INPUT);
	const Routine *to = image_routine_at(image, target.address),
		      *from = image_routine_at(image, target.jump);
	if (!to || !from || !(to->is_fragment || from->is_fragment) || to->family != from->family ||
	    would_return(pair, target.inlining))
		return false;
	if (!from->is_fragment)
		pair->runs[SIDE_INPUT].fragment_jump = target.jump;
	return true;
}

bool inlining_note_called_fragment(Pair *pair)
{
	Walk *walk = pair->walk;
	Match place = {
		{pair->runs[SIDE_INPUT].fragment_jump, pair_event(pair, SIDE_OUTPUT)->address}};
	if (!place.addresses[SIDE_INPUT] || walk->doubt)
		return false;
	const Instruction *call = walk_instruction(walk, SIDE_OUTPUT, place.addresses[SIDE_OUTPUT]);
	const Routine *callee =
		call && call->kind == INSTRUCTION_CALL
			? image_routine_at(walk_image(walk, SIDE_OUTPUT), call->target)
			: NULL;
	if (!callee || !callee->is_fragment)
		return false;
	if (!walk->proof.called_fragments)
		walk->proof.called_fragments = g_array_new(FALSE, FALSE, sizeof place);
	g_array_append_val(walk->proof.called_fragments, place);
	return true;
}

void inlining_check_walk(Walk *walk)
{
	if (!walk->proof.called_fragments)
		return;
	/* Its repair may cure whatever else was found. */
	walk_withdraw_objection(walk);
	walk_refute(walk, TOPIC_CALLED_FRAGMENT,
		    g_array_index(walk->proof.called_fragments, Match, 0),
		    "calls the cold part of an inlined function, which expects another frame");
}
