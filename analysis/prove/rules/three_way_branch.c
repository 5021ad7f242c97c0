#include "analysis/prove/rules/three_way_branch.h"

#include "analysis/prove/agenda.h"
#include "analysis/prove/visits.h"

enum { SETTINGS = 32, LONGEST_CHAIN = 8 };

/* The branch on the flags that comes next, or NULL. */
static const Instruction *next_branch(const Walk *walk, Side side, Point point)
{
	const Instruction *next = walk_instruction(
		walk, side, code_reader_past_jumps(walk->readers[side], point.address));
	const Routine *routine =
		next ? image_routine_at(walk_image(walk, side), next->address) : NULL;
	bool is_inside = routine && (routine == walk_routine(walk, side) || routine->is_fragment);
	return is_inside && next->kind == INSTRUCTION_BRANCH && next->truth_table ? next : NULL;
}

static bool chains_agree(Pair *pair)
{
	const Event *input = pair_event(pair, SIDE_INPUT), *output = pair_event(pair, SIDE_OUTPUT);
	if (input->instruction->truth_table != output->instruction->truth_table)
		return false;
	for (unsigned holds = 0; holds < 2; holds++) {
		const Instruction *before =
			next_branch(pair->walk, SIDE_INPUT, event_successor(input, holds));
		const Instruction *after =
			next_branch(pair->walk, SIDE_OUTPUT, event_successor(output, holds));
		if (before && after && before->truth_table != after->truth_table)
			return false;
	}
	return true;
}

static Point end_of_chain(Pair *pair, Side side, unsigned setting)
{
	Event event = *pair_event(pair, side);
	for (unsigned length = 1;; length++) {
		Point point =
			event_successor(&event, event.instruction->truth_table >> setting & 1);
		const Instruction *next =
			length < LONGEST_CHAIN ? next_branch(pair->walk, side, point) : NULL;
		if (!next)
			return point;
		visits_add(pair->walk, side, next);
		event = (Event){EVENT_BRANCH, next->address, next,
				.next = {instruction_end(next), .inlining = point.inlining,
					 .has_run_on = true}};
	}
}

bool three_way_branch_follow(Pair *pair)
{
	Walk *walk = pair->walk;
	const Machine *machine = walk->machine;
	for (Side side = 0; side < SIDE_COUNT; side++) {
		const Event *event = pair_event(pair, side);
		if (event->kind != EVENT_BRANCH || event->instruction->kind != INSTRUCTION_BRANCH ||
		    !event->instruction->truth_table)
			return false;
	}
	for (RegisterSet flags = machine->flags; flags;)
		if (!state_agrees_on(pair->state, register_take(&flags)))
			return false;
	if (!pair_agrees_on_loads(pair) || chains_agree(pair))
		return false;

	uint32_t possible = pair_has_flags_of_arithmetic(pair, SIDE_INPUT, machine->flags)
				    ? machine->integer_outcomes
				    : UINT32_MAX;
	for (unsigned setting = 0; setting < SETTINGS; setting++)
		if (possible >> setting & 1)
			agenda_reach(walk, pair->state, end_of_chain(pair, SIDE_INPUT, setting),
				     end_of_chain(pair, SIDE_OUTPUT, setting));
	return true;
}
