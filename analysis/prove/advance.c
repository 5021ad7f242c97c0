#include "analysis/prove/advance.h"

#include "analysis/prove/addresses.h"
#include "analysis/prove/execute.h"
#include "analysis/prove/origins.h"
#include "analysis/prove/rules/cmov.h"
#include "analysis/prove/rules/inlining.h"
#include "analysis/prove/rules/leftovers.h"
#include "analysis/prove/rules/stubs.h"
#include "analysis/prove/rules/unreachable.h"
#include "analysis/prove/traps.h"
#include "analysis/prove/visits.h"

typedef struct {
	Pair *pair;
	Walk *walk;
	Side side;
	Event *event;
	Point point;
	Span routine;	 /* That holds the point; else its section. */
	guint8 *visited; /* Of `routine`, or NULL. */

	/* Brent's search for a cycle among the jumps. */
	Point landmark;
	uint64_t jumps;
} Runner;

/* `inside` is the point, or the byte before it when the point may be at a function's end. */
static void locate(Runner *runner, uint64_t inside)
{
	if (inside - runner->routine.address < runner->routine.size)
		return;
	const Image *image = walk_image(runner->walk, runner->side);
	const Routine *routine = walk_owns(runner->walk, runner->side, inside)
					 ? walk_routine(runner->walk, runner->side)
					 : image_routine_at(image, inside);
	const Region *region = routine ? NULL : image_region_at(image, inside);
	runner->routine = routine  ? (Span){routine->address, routine->size}
			  : region ? (Span){region->address, region->size}
				   : (Span){inside, 1};
	runner->visited = visits_of(runner->walk, runner->side, routine);
}

static bool is_in_linkers_table(const Walk *walk, Side side, uint64_t address)
{
	const Region *region = image_region_at(walk_image(walk, side), address);
	return region && strstr(region->section->name, "plt");
}

/* A jump back to its own start is a loop, and one into a fragment stays in the function. */
static bool is_tail_call(const Walk *walk, Side side, Point point)
{
	uint64_t address = point.address;
	if (walk_owns(walk, side, address) && !point.inlining)
		return false;
	if (!image_is_code(walk_image(walk, side), address))
		return true;
	if (is_in_linkers_table(walk, side, address))
		return !is_in_linkers_table(walk, side, point.jump);
	if (side == SIDE_OUTPUT && !pairing_entry(walk->pairing, SIDE_OUTPUT, address))
		return pairing_entry(walk->pairing, SIDE_INPUT, address) &&
		       pairing_keeps_old_code(walk->pairing, address) &&
		       !image_routine_at(walk_image(walk, SIDE_INPUT), address)->is_fragment;
	const Routine *routine = image_routine_at(walk_image(walk, side), address);
	if (!routine)
		return false;
	bool comes_from_outside = point.jump - routine->address >= routine->size;
	/* To BOLT, inlined code that leaves for a fragment makes a tail call. */
	if (point.inlining)
		return comes_from_outside;
	return routine->address == address && !routine->is_fragment;
}

/* To BOLT, a jump over the no-ops that another function starts with is a jump to that function. */
static uint64_t before_no_ops(const Walk *walk, Side side, Point point)
{
	const Routine *routine = walk_owns(walk, side, point.address)
					 ? NULL
					 : image_routine_at(walk_image(walk, side), point.address);
	bool is_start = routine && routine->address != point.address && !routine->is_fragment &&
			point.jump - routine->address >= routine->size &&
			code_reader_past_padding(walk->readers[side], routine->address) ==
				code_reader_past_padding(walk->readers[side], point.address);
	return is_start ? routine->address : point.address;
}

static void aim(const Runner *runner, uint64_t target)
{
	Event *event = runner->event;
	const Entry *entry = pairing_entry(runner->walk->pairing, runner->side, target);
	event->destination = entry ? target : stubs_follow_call(runner->pair, runner->side, target);
	event->place =
		entry ? walk_address(runner->walk, entry->addresses[SIDE_OUTPUT])
		      : address_of_destination(runner->pair, runner->side, event->destination);
}

/* In an inlined function, a tail call is a call. */
static void leave(const Runner *runner)
{
	runner->event->kind = runner->point.inlining ? EVENT_CALL : EVENT_JUMP;
	if (runner->point.inlining)
		runner->event->next = inlining_step_out(runner->pair, runner->point);
}

static bool run_jump(Runner *runner, const Instruction *jump)
{
	uint64_t target = jump->target;
	if (jump->read_count) {
		runner->event->place = execute_read(runner->pair, runner->side, jump, 0);
		target = stubs_follow_jump(runner->pair, runner->side, jump, runner->event->place);
		execute_scratching(runner->pair, runner->side, jump);
	}
	if (jump->read_count && !target) {
		leave(runner);
		return true;
	}
	runner->pair->runs[runner->side].has_looped |= target <= jump->address;
	runner->point = (Point){target, jump->address, .inlining = runner->point.inlining};
	return false;
}

static bool run_control(Runner *runner, const Instruction *instruction)
{
	Event *event = runner->event;
	event->key = instruction->operation;
	if (instruction->read_count > 1 && instruction->kind != INSTRUCTION_BRANCH)
		event->key = hash_pair(
			event->key,
			value_key(execute_read(runner->pair, runner->side, instruction, 1)));
	switch (instruction->kind) {
	case INSTRUCTION_JUMP:
		return run_jump(runner, instruction);
	case INSTRUCTION_BRANCH:
		event->kind = EVENT_BRANCH;
		event->key = execute_condition(runner->pair, runner->side, instruction);
		return true;
	case INSTRUCTION_CALL:
		event->kind = EVENT_CALL;
		if (instruction->read_count)
			event->place = execute_read(runner->pair, runner->side, instruction, 0);
		else
			aim(runner, instruction->target);
		if (instruction->is_thunk)
			leftovers_mark(runner->pair->state, runner->side,
				       runner->walk->scratch &
					       register_bit(instruction->reads[0].reg));
		return true;
	case INSTRUCTION_RETURN:
		event->kind = EVENT_RETURN;
		if (!runner->point.inlining || instruction->operation)
			return true;
		runner->point = inlining_step_out(runner->pair, runner->point);
		locate(runner, runner->point.address - 1);
		return false;
	default:
		event->kind = EVENT_TRAP;
		return true;
	}
}

static bool run_instruction(Runner *runner, const Instruction *instruction)
{
	Event *event = runner->event;
	Run *run = &runner->pair->runs[runner->side];
	Point before = runner->point;
	Point next = {instruction_end(instruction), before.jump,
		      instruction->kind == INSTRUCTION_CALL ? instruction->address : before.call,
		      before.inlining,
		      .has_run_on = before.has_run_on || instruction->kind != INSTRUCTION_NOTHING};
	unsigned load_count = run->loads.count;
	runner->point = next;
	event->next = next;
	event->address = instruction->address;
	event->instruction = instruction;

	bool is_event = true;
	if (runner->side == SIDE_OUTPUT && instruction->meaning == MEANS_SELECTION &&
	    cmov_stands_for_branch(runner->pair, instruction)) {
		event->kind = EVENT_BRANCH;
		event->key = execute_condition(runner->pair, runner->side, instruction);
		for (unsigned i = 0; i < G_N_ELEMENTS(event->stored); i++)
			event->stored[i] = execute_read(runner->pair, runner->side, instruction, i);
	} else if (runner->side == SIDE_OUTPUT && instruction->meaning == MEANS_SELECTION &&
		   cmov_must_wait(runner->pair)) {
		run->must_wait = true;
	} else if (instruction->kind < INSTRUCTION_BRANCH) {
		is_event = execute(runner->pair, runner->side, instruction);
	} else {
		is_event = run_control(runner, instruction);
		if (instruction->spoiled != NO_REGISTER)
			state_register(runner->pair->state, instruction->spoiled)[runner->side] =
				leftover_of(value_unknown(
					hash_pair(instruction->address, runner->side), WHOLE));
	}
	if (run->must_wait) {
		before.is_entry = true;
		*event = (Event){EVENT_WAIT, instruction->address, .next = before};
		run->loads.count = load_count;
		run->must_wait = false;
		return true;
	}
	if (!is_event && (instruction->store.size || instruction->kind >= INSTRUCTION_BRANCH))
		*event = (Event){.address = instruction->address};
	return is_event;
}

static bool spins(Runner *runner)
{
	const Point *point = &runner->point;
	if (runner->jumps && point->address == runner->landmark.address &&
	    point->inlining == runner->landmark.inlining)
		return true;
	if (!(runner->jumps & (runner->jumps + 1)))
		runner->landmark = *point;
	runner->jumps++;
	return false;
}

/* Returns whether the jump that led to the point is an event. */
static bool arrive(Runner *runner)
{
	Walk *walk = runner->walk;
	Side side = runner->side;
	Point *point = &runner->point;
	Event *event = runner->event;
	bool is_at_home = walk_owns(walk, side, point->address) && !point->inlining;
	*event = (Event){EVENT_END, .address = point->jump};
	if (!is_at_home && side == SIDE_INPUT &&
	    jump_leads_nowhere(walk_image(walk, side), point->jump, point->address))
		return true;
	if (!is_at_home)
		point->address = before_no_ops(walk, side, *point);
	if (!is_at_home && is_tail_call(walk, side, *point) &&
	    !(point->inlining && inlining_step_into_fragment(runner->pair, *point))) {
		aim(runner, point->address);
		leave(runner);
		if (runner->pair->runs[side].must_wait)
			*event = (Event){EVENT_WAIT, point->jump, .next = *point};
		runner->pair->runs[side].must_wait = false;
		return true;
	}
	event->kind = EVENT_SPIN;
	locate(runner, point->address);
	point->jump = 0;
	return spins(runner);
}

static bool holds_pointer(const Image *image, uint64_t address)
{
	return image->islands->len && span_holding(image->islands, address) &&
	       image_dynamic_relocation(image, address);
}

void advance(Pair *pair, Side side, Point point)
{
	Walk *walk = pair->walk;
	Event *event = pair_event(pair, side);
	Runner runner = {pair, walk, side, event, .point = point};
	*event = (Event){.address = point.address - 1};
	if (!point.jump)
		locate(&runner, point.address - !point.is_entry);

	while (!walk->is_stopped) {
		if (runner.point.jump && arrive(&runner))
			return;
		uint64_t address = runner.point.address;
		if (address - runner.routine.address >= runner.routine.size) {
			uint64_t next = unreachable_past_end(pair, side, runner.point);
			*event = (Event){EVENT_END, .address = event->address};
			if (!next)
				return;
			runner.point =
				(Point){next, address - 1, .inlining = runner.point.inlining};
			continue;
		}

		const Instruction *instruction = walk_instruction(walk, side, address);
		if (!instruction) {
			*event = (Event){EVENT_UNDECODED, .address = address};
			return;
		}
		/* A word that the loader writes is data, which the check of relocations compares.
		 */
		if (side == SIDE_INPUT && instruction->kind >= INSTRUCTION_EFFECT &&
		    holds_pointer(walk_image(walk, side), address)) {
			*event = (Event){EVENT_END, .address = event->address};
			return;
		}
		if (runner.visited)
			runner.visited[address - runner.routine.address] = instruction->length;
		if (--walk->work_left <= 0)
			walk_give_up(walk, "it takes more work than a function of its size may");
		guint inlining = runner.point.inlining;
		if (inlining && walk_inlining(walk, inlining)->has_landing_pad)
			traps_check_inlined(walk, instruction, inlining);
		bool is_event = run_instruction(&runner, instruction);
		if (!is_event || event->kind != EVENT_WAIT)
			origins_note(walk, side, instruction, inlining);
		if (is_event)
			return;
	}
	*event = (Event){EVENT_UNDECODED, .address = runner.point.address};
}
