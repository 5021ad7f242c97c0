#include "analysis/prove/calls.h"

#include "analysis/prove/execute.h"
#include "analysis/prove/rules/folding.h"
#include "analysis/prove/rules/frames.h"
#include "analysis/prove/rules/leftovers.h"
#include "analysis/prove/rules/renaming.h"
#include "analysis/prove/rules/stubs.h"
#include "analysis/prove/rules/tracking.h"
#include "analysis/prove/rules/unreachable.h"
#include "analysis/prove/throws.h"
#include "analysis/prove/unwinding.h"

static bool is_exact(const Pair *pair)
{
	return pair->walk->method.frame == FRAME_EXACT;
}

static const Callee *callee_of(Pair *pair)
{
	const Event *call = pair_event(pair, SIDE_INPUT);
	return call->destination ? callees_at(pair->walk->callees, call->destination)
				 : callees_of_indirect(pair->walk->callees, call->address);
}

bool calls_have_one_callee(Pair *pair)
{
	const Event *input = pair_event(pair, SIDE_INPUT), *output = pair_event(pair, SIDE_OUTPUT);
	if (values_agree(input->place, output->place)) {
		if (value_form(output->place) == FORM_LABEL &&
		    (input->kind == EVENT_CALL || input->destination))
			walk_let_escape(pair->walk, SIDE_OUTPUT, output->place);
		return true;
	}
	/* The old copy of a function that moved does the same, or leads to the new one. */
	if (input->destination && input->destination == output->destination)
		return pairing_keeps_old_code(pair->walk->pairing, input->destination);
	return folding_gives_twin(pair->walk, input->destination, output->destination) ||
	       stubs_are_aliases(pair->walk, input->destination, output->destination);
}

/* An exact walk asks about a callee only for a leftover. */
static bool may_differ(Pair *pair, unsigned reg)
{
	const Walk *walk = pair->walk;
	const Event *event = pair_event(pair, SIDE_INPUT);
	bool is_leftover = leftovers_have(pair->state, reg);
	if (event->kind == EVENT_EFFECT)
		return is_leftover ||
		       ((walk->saved & register_bit(reg)) &&
			!(event->instruction->implicit & READS_ALL)) ||
		       reg == walk->machine->stack_pointer || reg == walk->machine->link_register;
	if (event->kind == EVENT_CALL &&
	    (reg == walk->machine->stack_pointer || reg == walk->machine->link_register))
		return reg == walk->machine->stack_pointer || !event_links_otherwise(event);
	if (event->kind != EVENT_CALL && !leftovers_may_return(walk, pair->state, reg))
		return false;
	return event->kind == EVENT_RETURN ||
	       ((is_leftover || !is_exact(pair)) &&
		leftovers_may_pass(pair->state, reg, callee_of(pair)));
}

unsigned calls_differing_register(Pair *pair)
{
	for (RegisterSet left = pair->state->held; left;) {
		unsigned reg = register_take(&left);
		if (!state_agrees_on(pair->state, reg) && !may_differ(pair, reg))
			return reg;
	}
	return NO_REGISTER;
}

bool calls_may_only_save(const Walk *walk, const Event *call, unsigned reg)
{
	return call->kind == EVENT_CALL && (walk->saved & register_bit(reg)) &&
	       !(callees_at(walk->callees, call->destination)->uses & register_bit(reg));
}

static void let_escape(Pair *pair, RegisterSet passed)
{
	passed &= pair->state->held & ~register_bit(pair->walk->machine->stack_pointer);
	while (passed) {
		const Value *values = pair->state->registers[register_take(&passed)];
		for (Side side = 0; side < SIDE_COUNT; side++)
			if (value_form(values[side]) != FORM_PLAIN)
				walk_let_escape(pair->walk, side, values[side]);
	}
}

/* An exact walk may forget all that is the same on both sides. Half an address never is. */
static RegisterSet worth_keeping(Pair *pair)
{
	const Walk *walk = pair->walk;
	RegisterSet kept = 0;
	for (RegisterSet left = pair->state->held & ~register_bit(walk->machine->link_register);
	     left;) {
		unsigned reg = register_take(&left);
		Form form = value_form(pair->state->registers[reg][SIDE_INPUT]);
		if (!is_exact(pair) || form == FORM_PAGE || !state_agrees_on(pair->state, reg) ||
		    (form > FORM_PAGE && (walk->saved & register_bit(reg))))
			kept |= register_bit(reg);
	}
	return kept;
}

static void clobber(Pair *pair, const Callee *callee)
{
	const Machine *machine = pair->walk->machine;
	State *state = pair->state;
	RegisterSet framing = register_bit(machine->stack_pointer);
	if (is_exact(pair) && (state->held & register_bit(machine->frame_pointer)) &&
	    value_is_in_stack(state->registers[machine->frame_pointer][SIDE_INPUT]))
		framing |= register_bit(machine->frame_pointer);
	RegisterSet kept = worth_keeping(pair) & ~framing;
	if (kept && !callee)
		callee = callee_of(pair);

	for (RegisterSet left = kept ? kept & callee->clobbers : 0; left;) {
		unsigned reg = register_take(&left);
		if (state_agrees_on(state, reg) || leftovers_have(state, reg) ||
		    !(callee->passes & register_bit(reg))) {
			kept &= ~register_bit(reg);
			continue;
		}
		for (Side side = 0; side < SIDE_COUNT; side++)
			state->registers[reg][side] =
				value_unknown(hash_pair(state->memory + reg,
							value_key(state->registers[reg][side])),
					      WHOLE);
	}
	RegisterSet lost = ~(kept | framing);
	/* What the callee only overwrites is no pointer into the frame any more, but it may be a
	 * label. */
	for (RegisterSet left = lost & state->held; left;) {
		Value value = state->registers[register_take(&left)][SIDE_OUTPUT];
		if (value_is_sided(value))
			walk_let_escape(pair->walk, SIDE_OUTPUT, value);
	}
	state_overwrite(state, lost, hash_pair(state->memory, 1));
}

bool calls_complete(Pair *pair)
{
	Walk *walk = pair->walk;
	const Callee *callee = is_exact(pair) ? NULL : callee_of(pair);
	if (callee && event_links_otherwise(pair_event(pair, SIDE_INPUT)))
		return walk_give_up(walk, "its frame has changed, and millicode sets that up");
	if (!tracking_check(pair, NULL) || !frames_check_call(pair, callee) ||
	    (walk->has_expressions && !unwinding_check_call(pair)))
		return false;
	let_escape(pair, callee ? callee->reads : walk->machine->arguments);
	pair->state->memory =
		hash_pair(pair->state->memory, value_key(pair_event(pair, SIDE_INPUT)->place));
	clobber(pair, callee);
	frames_complete_call(pair, callee);
	throws_follow(pair);
	return !callee || !unreachable_after_call(pair, callee);
}

void calls_leave(Pair *pair)
{
	const Machine *machine = pair->walk->machine;
	tracking_check(pair, NULL);
	renaming_check_exit(pair);
	let_escape(pair, pair_event(pair, SIDE_INPUT)->kind == EVENT_RETURN ? machine->results
									    : machine->arguments);
	if (!is_exact(pair) && walk_has_frame(pair->walk, pair->state, SIDE_INPUT))
		frames_check_call(pair, callees_at(pair->walk->callees, 0));
}

void calls_complete_effect(Pair *pair)
{
	const Machine *machine = pair->walk->machine;
	uint8_t implicit = pair_event(pair, SIDE_INPUT)->instruction->implicit;
	RegisterSet written = implicit & WRITES_ALL	  ? ~register_bit(machine->stack_pointer)
			      : implicit & WRITES_VECTORS ? machine->vectors
							  : 0;
	if (implicit & (READS_UNSAVED | READS_ALL))
		let_escape(pair, implicit & READS_ALL ? ~(RegisterSet)0 : ~pair->walk->saved);
	for (Side side = 0; side < SIDE_COUNT; side++)
		execute_finish_effect(pair, side);
	pair->state->memory = hash_pair(pair->state->memory, EVENT_EFFECT);
	state_forget_shared(pair->state);
	if (!written)
		return;

	/* It may leave a register alone, so one that differs still does. */
	for (RegisterSet left = written & pair->state->held; left;) {
		unsigned reg = register_take(&left);
		for (Side side = 0; side < SIDE_COUNT; side++) {
			Value *value = &pair->state->registers[reg][side];
			*value = (Value){value_unknown(hash_pair(pair->state->memory + reg,
								 value_key(*value)),
						       WHOLE)
							 .base |
						 (value->base & VALUE_LEFTOVER),
					 0};
		}
	}
	state_overwrite(pair->state, 0, hash_pair(pair->state->memory, 1));
}
