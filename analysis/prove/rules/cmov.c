#include "analysis/prove/rules/cmov.h"

bool cmov_stands_for_branch(const Pair *pair, const Instruction *instruction)
{
	const Run *input = &pair->runs[SIDE_INPUT];
	return instruction->meaning == MEANS_SELECTION && input->event.kind == EVENT_BRANCH &&
	       input->event.instruction->operation == instruction->operation &&
	       pair->runs[SIDE_OUTPUT].selections == input->selections;
}

void cmov_take_path(Pair *pair, bool holds)
{
	const Event *move = pair_event(pair, SIDE_OUTPUT);
	state_register(pair->state, move->instruction->writes[0].reg)[SIDE_OUTPUT] =
		move->stored[holds == move->instruction->is_inverted];
}

bool cmov_must_wait(const Pair *pair)
{
	return pair->runs[SIDE_OUTPUT].selections == pair->runs[SIDE_INPUT].selections &&
	       pair_input_may_go_on(pair);
}
