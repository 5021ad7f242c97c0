#include "analysis/prove/lockstep.h"

#include "analysis/prove/advance.h"
#include "analysis/prove/agenda.h"
#include "analysis/prove/calls.h"
#include "analysis/prove/jumps.h"
#include "analysis/prove/origins.h"
#include "analysis/prove/rules/cmov.h"
#include "analysis/prove/rules/folding.h"
#include "analysis/prove/rules/frames.h"
#include "analysis/prove/rules/inline_memcpy.h"
#include "analysis/prove/rules/inlining.h"
#include "analysis/prove/rules/promotion.h"
#include "analysis/prove/rules/three_way_branch.h"
#include "analysis/prove/rules/unreachable.h"

enum { MOST_DETOURS = 4096, DEEPEST_GUARD = 64 };

/* What differs, kept as parts since most differences turn out to be inlining. */
typedef struct {
	const char *what; /* NULL when nothing does; "" when the rest says it. */
	unsigned reg;
	Event input;
} Difference;

static void go_on(Pair *pair, unsigned guards);

/* Half an address may be spilled. It stays in a private slot until the rest is added. */
static bool stores_agree(const Event *input, const Event *output, unsigned index)
{
	return values_agree(input->stored[index], output->stored[index]) ||
	       (value_is_in_stack(input->place) && value_form(input->stored[index]) == FORM_PAGE &&
		value_form(output->stored[index]) == FORM_PAGE);
}

static const char *compare_events(Pair *pair)
{
	const Event *input = pair_event(pair, SIDE_INPUT), *output = pair_event(pair, SIDE_OUTPUT);
	if (input->kind != output->kind)
		return "";
	if (input->kind == EVENT_STORE &&
	    (input->key != output->key || !stores_agree(input, output, 0) ||
	     !stores_agree(input, output, 1)))
		return "stores another value";
	if (input->kind == EVENT_STORE && !values_agree(input->place, output->place))
		return "stores to another address";
	if (event_is_transfer(input) && !calls_have_one_callee(pair) && !jumps_stay_inside(pair))
		return input->kind == EVENT_CALL ? "calls something else"
						 : "jumps to something else";

	if (input->key != output->key)
		return input->kind == EVENT_BRANCH ? "branches on another condition"
						   : "does something else";
	return NULL;
}

static bool find_difference(Pair *pair, Difference *difference)
{
	const Event *input = pair_event(pair, SIDE_INPUT);
	const char *what = compare_events(pair);
	bool hands_over = input->kind == EVENT_CALL || input->kind == EVENT_RETURN ||
			  (input->kind == EVENT_EFFECT &&
			   (input->instruction->implicit & (READS_UNSAVED | READS_ALL))) ||
			  (input->kind == EVENT_JUMP && !what && !jumps_stay_inside(pair));
	unsigned reg = !what && hands_over ? calls_differing_register(pair) : NO_REGISTER;
	if (!what && reg == NO_REGISTER && input->kind != EVENT_SPIN && !pair_agrees_on_loads(pair))
		what = "comes here by other loads";
	if (!what && reg == NO_REGISTER)
		return false;
	*difference = (Difference){what ? what : "", reg, *input};
	return true;
}

static void refute(Pair *pair, const Difference *difference)
{
	static const char *const deeds[] = {[EVENT_STORE] = "stores",
					    [EVENT_EFFECT] = "has an effect",
					    [EVENT_BRANCH] = "branches",
					    [EVENT_CALL] = "calls",
					    [EVENT_JUMP] = "jumps away",
					    [EVENT_RETURN] = "returns",
					    [EVENT_TRAP] = "traps",
					    [EVENT_SPIN] = "loops for ever",
					    [EVENT_END] = "runs off its end",
					    [EVENT_UNDECODED] = "has no instruction",
					    [EVENT_WAIT] = "does something else"};
	Walk *walk = pair->walk;
	const Event *input = &difference->input, *output = pair_event(pair, SIDE_OUTPUT);
	Match place = {{input->address, output->address}};
	if (input->next.inlining && walk->machine->return_address_size &&
	    !value_is_in_stack(walk_stack_pointer(walk, pair->state, SIDE_INPUT)) &&
	    input->kind == EVENT_STORE && input->instruction->update.reg != NO_REGISTER) {
		walk_give_up(walk, "an inlined function pushes onto a stack of unknown depth");
	} else if (input->kind == EVENT_STORE && output->kind == EVENT_STORE &&
		   value_form(input->stored[0]) == FORM_PAGE &&
		   value_form(output->stored[0]) == FORM_PAGE) {
		walk_give_up(walk, "it stores half an address at a place that is not followed");
	} else if (output->kind == EVENT_CALL && event_links_otherwise(input) &&
		   !event_links_otherwise(output)) {
		walk_refute(walk, TOPIC_LINK, place, "calls with another link register");
	} else if (difference->reg != NO_REGISTER &&
		   calls_may_only_save(walk, input, difference->reg)) {
		walk_give_up(walk, "a saved register differs at a call, and it cannot be told "
				   "whether the callee reads it");
	} else if (difference->reg != NO_REGISTER) {
		Topic topic =
			difference->reg == walk->machine->stack_pointer ? TOPIC_STACK : TOPIC_CODE;
		walk_refute(walk, topic, place, "%s with another value in %s", deeds[output->kind],
			    walk->machine->register_name(difference->reg));
	} else if (*difference->what && input->destination && output->destination &&
		   !values_agree(input->place, output->place)) {
		g_autofree char *before =
			image_describe(walk_image(walk, SIDE_INPUT), input->destination);
		g_autofree char *after =
			image_describe(walk_image(walk, SIDE_OUTPUT), output->destination);
		walk_refute(walk, TOPIC_CODE, place, "goes to %s where the input goes to %s", after,
			    before);
	} else if (*difference->what) {
		walk_refute(walk, TOPIC_CODE, place, "%s", difference->what);
	} else {
		walk_refute(walk, TOPIC_CODE, place, "%s where the input %s", deeds[output->kind],
			    deeds[input->kind]);
	}
}

static void note_promotion(Pair *pair, uint64_t target)
{
	if (pair->walk->is_first_visit)
		g_array_append_val(pair->walk->proof.promotions,
				   ((Match){{target, pair_event(pair, SIDE_OUTPUT)->address}}));
}

static void follow_equal_path(const Pair *pair, const Guard *guard, unsigned guards)
{
	g_autofree State *state = g_new(State, 1);
	Pair equal = *pair;
	state_copy(equal.state = state, pair->state);
	promotion_take(&equal, guard);
	if (guard->callee) {
		note_promotion(&equal, guard->callee);
		advance(&equal, SIDE_OUTPUT, guard->equal);
		go_on(&equal, guards + 1);
		return;
	}
	if (!pair_agrees_on_loads(pair))
		walk_refute(pair->walk, TOPIC_CODE, pair_place(pair), "comes here by other loads");
	for (guint i = 0; i < guard->cases->len; i++) {
		uint64_t target = g_array_index(guard->cases, uint64_t, i);
		note_promotion(&equal, target);
		if (target)
			agenda_reach(pair->walk, state, (Point){target, .is_entry = true},
				     guard->equal);
	}
}

/* Lets one side take a step that the other lacks, if a rule allows it. */
static bool take_detour(Pair *pair, unsigned guards)
{
	Event *input = pair_event(pair, SIDE_INPUT);
	Guard guard;
	Point point;
	if (promotion_read_guard(pair, &guard)) {
		origins_pair_guard(pair->walk);
		if (guards == DEEPEST_GUARD)
			walk_give_up(pair->walk,
				     "its promoted calls are nested more deeply than is followed");
		else
			follow_equal_path(pair, &guard, guards);
		g_clear_pointer(&guard.cases, g_array_unref);
		advance(pair, SIDE_OUTPUT, guard.other);
		return true;
	}
	if (frames_take_for_save(pair)) {
		advance(pair, SIDE_OUTPUT, pair_event(pair, SIDE_OUTPUT)->next);
		return true;
	}
	if (folding_enters_fragment(pair)) {
		advance(pair, SIDE_OUTPUT,
			(Point){pair_event(pair, SIDE_OUTPUT)->destination, .is_entry = true});
		return true;
	}
	if (pair_agrees_on_loads(pair) && inline_memcpy_follow(pair)) {
		if (input->kind == EVENT_CALL)
			advance(pair, SIDE_INPUT, input->next);
		else
			*input = (Event){EVENT_RETURN, .address = input->address};
		advance(pair, SIDE_OUTPUT, pair_event(pair, SIDE_OUTPUT)->next);
		return true;
	}
	if (event_is_transfer(input) ? !inlining_step_in(pair, &point)
				     : input->kind != EVENT_BRANCH ||
					       !unreachable_skip_branch(pair->walk, input, &point))
		return false;
	advance(pair, SIDE_INPUT, point);
	if (pair_event(pair, SIDE_OUTPUT)->kind == EVENT_WAIT)
		advance(pair, SIDE_OUTPUT, pair_event(pair, SIDE_OUTPUT)->next);
	return true;
}

/* Returns whether the two events are the same, and the walk goes on from them. */
static bool bring_in_step(Pair *pair, unsigned guards)
{
	Walk *walk = pair->walk;
	const Event *input = pair_event(pair, SIDE_INPUT), *output = pair_event(pair, SIDE_OUTPUT);
	Difference first = {0}, difference;
	for (unsigned detours = 0; !walk->is_stopped; detours++) {
		if (detours == MOST_DETOURS)
			return walk_give_up(walk,
					    "it takes more work than a function of its size may");
		if (inlining_note_called_fragment(pair))
			return false;
		if (input->kind == EVENT_UNDECODED)
			return walk_give_up(walk, "the input has bytes that are no instruction");
		/* rules/unreachable.c has found that no run of the input gets here. */
		if (input->kind == EVENT_END) {
			g_array_append_val(walk->dead_ends, ((Match){{0, output->address}}));
			g_array_append_val(walk->dead_ends, ((Match){{0, output->next.address}}));
			return false;
		}
		if (walk->method.frame != FRAME_EXACT && three_way_branch_follow(pair))
			return false;
		if (!find_difference(pair, &difference))
			return true;

		/* Where only a register differs, the two events are each other's. */
		bool is_new = !first.what || first.input.kind != output->kind ||
			      (*first.what && difference.reg != NO_REGISTER);
		uint64_t was_at = output->address;
		if (is_new)
			first = difference;
		if (!take_detour(pair, guards)) {
			refute(pair, &first);
			return false;
		}
		if (output->address != was_at)
			first.what = NULL;
	}
	return false;
}

static void follow_branch(Pair *pair)
{
	const Event *input = pair_event(pair, SIDE_INPUT), *output = pair_event(pair, SIDE_OUTPUT);
	for (unsigned holds = 0; holds < 2; holds++) {
		if (output->instruction->kind != INSTRUCTION_BRANCH)
			cmov_take_path(pair, holds);
		agenda_reach(pair->walk, pair->state, event_successor(input, holds),
			     event_successor(output, holds));
	}
}

static void follow_jump(Pair *pair)
{
	if (jumps_stay_inside(pair)) {
		jumps_follow_inside(pair);
		return;
	}
	calls_leave(pair);
	if (!pair_event(pair, SIDE_INPUT)->destination)
		jumps_follow_open(pair);
}

static void note_no_return(Walk *walk, Match call)
{
	if (walk->is_first_visit)
		g_array_append_val(walk->proof.flow.no_returns, call);
}

static void note_dead_end(Pair *pair)
{
	g_array_append_val(pair->walk->dead_ends,
			   ((Match){{pair_event(pair, SIDE_INPUT)->next.address,
				     pair_event(pair, SIDE_OUTPUT)->next.address}}));
}

static bool complete_call(Pair *pair)
{
	bool goes_on = calls_complete(pair);
	/* What BOLT inlines after a last call is still compared, but needs no unwind rules. */
	if (!goes_on || unreachable_is_last_call(pair))
		note_no_return(pair->walk, pair_place(pair));
	if (!goes_on)
		note_dead_end(pair);
	return goes_on;
}

/* Returns whether both sides go straight on. */
static bool complete(Pair *pair)
{
	const Event *input = pair_event(pair, SIDE_INPUT), *output = pair_event(pair, SIDE_OUTPUT);
	origins_pair(pair->walk);
	if (pair->walk->is_first_visit && input->instruction && output->instruction &&
	    input->instruction->kind == output->instruction->kind)
		g_array_append_val(pair->walk->proof.matches,
				   ((Match){{input->address, output->address}}));
	switch (input->kind) {
	case EVENT_STORE:
		if (!value_is_in_stack(input->place))
			state_forget_shared(pair->state);
		pair->state->memory = hash_pair(pair->state->memory, EVENT_STORE);
		return true;
	case EVENT_EFFECT:
		calls_complete_effect(pair);
		return true;
	case EVENT_CALL:
		return complete_call(pair);
	case EVENT_TRAP:
		note_dead_end(pair);
		return false;
	case EVENT_BRANCH:
		follow_branch(pair);
		return false;
	case EVENT_JUMP:
		follow_jump(pair);
		return false;
	case EVENT_RETURN:
		calls_leave(pair);
		return false;
	default:
		return false;
	}
}

static void start_runs(Pair *pair, Point input, Point output)
{
	pair->promoted = 0;
	run_start(&pair->runs[SIDE_INPUT]);
	run_start(&pair->runs[SIDE_OUTPUT]);
	advance(pair, SIDE_INPUT, input);
	if (pair_event(pair, SIDE_INPUT)->kind != EVENT_END)
		advance(pair, SIDE_OUTPUT, output);
	else
		*pair_event(pair, SIDE_OUTPUT) = (Event){EVENT_END, .address = output.address};
}

/* From two events to the next meeting points. */
static void go_on(Pair *pair, unsigned guards)
{
	const Event *input = pair_event(pair, SIDE_INPUT), *output = pair_event(pair, SIDE_OUTPUT);
	while (bring_in_step(pair, guards) && complete(pair)) {
		/* A loop need not have a branch, but it has a jump backwards. */
		if (pair->promoted || pair->runs[SIDE_INPUT].has_looped ||
		    pair->runs[SIDE_OUTPUT].has_looped) {
			agenda_reach(pair->walk, pair->state, input->next, output->next);
			return;
		}
		Match call = input->kind == EVENT_CALL ? pair_place(pair) : (Match){0};
		start_runs(pair, input->next, output->next);
		if (input->kind == EVENT_END && call.addresses[SIDE_INPUT])
			note_no_return(pair->walk, call);
	}
}

void lockstep_run(Walk *walk)
{
	State state;
	Pair pair = {walk, .state = &state};
	Point points[SIDE_COUNT];
	while (agenda_take(walk, &state, points)) {
		start_runs(&pair, points[SIDE_INPUT], points[SIDE_OUTPUT]);
		go_on(&pair, 0);
		origins_pair(walk);
	}
}
