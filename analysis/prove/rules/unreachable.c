#include "analysis/prove/rules/unreachable.h"

#include "analysis/prove/visits.h"

static const Callee *last_callee(const Walk *walk, Point end)
{
	const Instruction *call = end.call ? walk_instruction(walk, SIDE_INPUT, end.call) : NULL;
	return call ? callees_alone_at(walk->callees, call->target) : NULL;
}

/* A compiler ends a function with a call only if that does not return. */
static bool ends_for_good(const Walk *walk, uint64_t call, const Callee *callee)
{
	FrameEntry entry;
	return !callee->may_return ||
	       (!(callee->is_leaf && callee->has_return) &&
		frame_tables_find(exception_tables_frames(walk->exceptions[SIDE_INPUT]),
				  FRAMES_AT_RUN_TIME, call, &entry));
}

/* A function that is whole by itself cannot be meant to run in another's frame. */
static bool may_run_on(Pair *pair, Point end, const Routine *routine, uint64_t next)
{
	const Walk *walk = pair->walk;
	const Callee *callee = last_callee(walk, end);
	uint8_t link = walk->machine->link_register;
	if (callee && ends_for_good(walk, end.call, callee))
		return false;
	if (!walk_has_frame(walk, pair->state, SIDE_INPUT) && !(callee && link != NO_REGISTER))
		return end.has_run_on && (routine || !callee);
	if (!routine)
		return end.has_run_on && !callee;
	const Callee *following = callees_alone_at(walk->callees, next);
	return !following->is_balanced || (!following->may_return && callee && callee->is_leaf);
}

uint64_t unreachable_past_end(Pair *pair, Side side, Point end)
{
	const Walk *walk = pair->walk;
	uint64_t next = code_reader_past_padding(walk->readers[side], end.address);
	const Instruction *first = walk_instruction(walk, side, next);
	const Routine *routine = image_routine_at(walk_image(walk, side), next);
	if (routine && routine->address >= end.address)
		next = routine->address;
	if (first && first->kind == INSTRUCTION_NOTHING)
		return walk_give_up(pair->walk, "it runs on into more padding than is followed");
	if (!first || (routine && routine->is_fragment) ||
	    (!routine && (first->kind == INSTRUCTION_TRAP || first->implicit)))
		return 0;
	return side == SIDE_OUTPUT || may_run_on(pair, end, routine, next) ? next : 0;
}

/* 0 unless the call of one side is followed by a direct jump out of the function. */
static uint64_t jump_after_call(Pair *pair, Side side)
{
	const Instruction *next =
		walk_instruction(pair->walk, side, pair_event(pair, side)->next.address);
	return next && next->kind == INSTRUCTION_JUMP && !walk_owns(pair->walk, side, next->target)
		       ? next->target
		       : 0;
}

bool unreachable_is_last_call(Pair *pair)
{
	const Walk *walk = pair->walk;
	const Event *call = pair_event(pair, SIDE_INPUT);
	uint64_t target = jump_after_call(pair, SIDE_INPUT);
	return target &&
	       jump_leads_to_next_fragment(walk_image(walk, SIDE_INPUT), call->next.address,
					   target) &&
	       ends_for_good(walk, call->address,
			     callees_alone_at(walk->callees, call->destination));
}

static bool keeps_jump_after_call(Pair *pair)
{
	const Entry *entry =
		pairing_entry(pair->walk->pairing, SIDE_INPUT, jump_after_call(pair, SIDE_INPUT));
	return entry && jump_after_call(pair, SIDE_OUTPUT) == entry->addresses[SIDE_OUTPUT];
}

bool unreachable_after_call(Pair *pair, const Callee *callee)
{
	Walk *walk = pair->walk;
	const Event *call = pair_event(pair, SIDE_INPUT);
	/* In a fragment, what follows is a way in for its parent. */
	if (walk_routine(walk, SIDE_INPUT)->is_fragment)
		return false;
	if (!callee->may_return || (unreachable_is_last_call(pair) && keeps_jump_after_call(pair)))
		return true;
	uint64_t next = code_reader_past_padding(walk->readers[SIDE_INPUT], call->next.address);
	const FrameRow *row = walk_row_at(walk, SIDE_INPUT, call->next.address - 1);
	Span span = walk->sides[SIDE_INPUT].rules.code;
	if (!row || next - span.address >= span.size || !callee->is_balanced)
		return false;
	const FrameRow *after = walk_row_at(walk, SIDE_INPUT, next);
	bool is_other_frame =
		row->cfa.kind == RULE_REGISTER && after->cfa.kind == RULE_REGISTER &&
		(row->cfa.reg != after->cfa.reg || row->cfa.number != after->cfa.number);
	if (is_other_frame && walk->is_first_visit)
		g_array_append_val(walk->other_paths, next);
	return is_other_frame;
}

void unreachable_check_walk(Walk *walk)
{
	for (guint i = 0; i < walk->other_paths->len; i++)
		if (!visits_have(walk, SIDE_INPUT, g_array_index(walk->other_paths, uint64_t, i)))
			walk_give_up(walk, "its unwind rules change after a call, at code that "
					   "nothing else leads to");
}

bool unreachable_skip_branch(const Walk *walk, const Event *branch, Point *point)
{
	const Image *image = walk_image(walk, SIDE_INPUT);
	CodeReader *reader = walk->readers[SIDE_INPUT];
	uint64_t target = branch->instruction->target;
	const Instruction *next = code_reader_at(reader, branch->next.address);
	*point = branch->next;
	if (next && next->kind == INSTRUCTION_JUMP &&
	    jump_leads_nowhere(image, next->address, next->target)) {
		*point = event_successor(branch, !branch->instruction->is_inverted);
		return true;
	}
	return jump_leads_nowhere(image, branch->address, target) ||
	       code_reader_past_jumps(reader, target) ==
		       code_reader_past_jumps(reader, branch->next.address);
}
