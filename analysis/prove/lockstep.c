/* Requires the same events of both sides, in the same order. */
#include "analysis/prove/walk.h"

enum { MOST_STEPS_IN = 4096, LONGEST_DETOUR = 16 };
enum { AT_A_CALL = 1 << ROLE_VOLATILE, AT_AN_EXIT = AT_A_CALL | 1 << ROLE_SAVED | 1 << ROLE_STACK };

typedef struct {
	Walk *walk;
	State *state;
	Event input, output;
} Pair;

/* What differs, kept as parts since most differences turn out to be inlining. */
typedef struct {
	const char *what;
	unsigned reg;
	Event input;
} Difference;

static Match place_of(const Pair *pair)
{
	return (Match){{pair->input.address, pair->output.address}};
}

static bool is_transfer(const Event *event)
{
	return event->kind == EVENT_CALL || event->kind == EVENT_JUMP;
}

static const char *compare_stores(const Pair *pair)
{
	Walk *walk = pair->walk;
	const Event *input = &pair->input, *output = &pair->output;
	if (input->key != output->key || !walk_same(walk, input->stored[0], output->stored[0]) ||
	    !walk_same(walk, input->stored[1], output->stored[1]))
		return input->kind == EVENT_STORE ? "stores another value" : "does something else";
	if (walk_same(walk, input->place, output->place))
		return NULL;
	if (!walk->follows_frame || !frame_may_shift(pair->state, input->place, output->place))
		return "stores to another address";
	walk->shifted_store = place_of(pair);
	return NULL;
}

static Difference compare(const Pair *pair)
{
	Walk *walk = pair->walk;
	const Event *input = &pair->input, *output = &pair->output;
	Difference difference = {NULL, NO_REGISTER, *input};
	if (input->kind != output->kind)
		difference.what = "";
	else if (input->kind <= EVENT_EFFECT)
		difference.what = compare_stores(pair);
	else if (is_transfer(input) && !calls_have_one_callee(walk, input, output))
		difference.what = input->kind == EVENT_CALL ? "calls something else"
							    : "jumps to something else";
	else if (input->key != output->key)
		difference.what = input->kind == EVENT_BRANCH ? "branches on another condition"
							      : "does something else";
	if (difference.what)
		return difference;

	bool stays =
		input->kind == EVENT_JUMP && value_is_sided(input->place) && !input->destination;
	unsigned roles = 0;
	if (input->kind == EVENT_CALL || input->kind == EVENT_EFFECT)
		roles = AT_A_CALL | (walk->follows_frame ? 0 : 1 << ROLE_STACK);
	else if (input->kind == EVENT_RETURN || (input->kind == EVENT_JUMP && !stays))
		roles = AT_AN_EXIT;
	difference.reg = roles ? registers_differing(walk, pair->state, roles) : NO_REGISTER;
	difference.what = difference.reg == NO_REGISTER ? NULL : "";
	return difference;
}

static void refute(const Pair *pair, const Difference *difference)
{
	static const char *const deeds[] = {
		[EVENT_STORE] = "stores",	  [EVENT_EFFECT] = "has an effect",
		[EVENT_BRANCH] = "branches",	  [EVENT_CALL] = "calls",
		[EVENT_JUMP] = "jumps away",	  [EVENT_RETURN] = "returns",
		[EVENT_TRAP] = "traps",		  [EVENT_SPIN] = "loops for ever",
		[EVENT_END] = "runs off its end", [EVENT_UNDECODED] = "has no instruction"};
	Walk *walk = pair->walk;
	const Event *input = &difference->input, *output = &pair->output;
	Match place = {{input->address, output->address}};
	if (difference->reg != NO_REGISTER) {
		Topic topic =
			difference->reg == walk->machine->stack_pointer ? TOPIC_STACK : TOPIC_CODE;
		walk_refute(walk, topic, place, "%s with another value in %s", deeds[output->kind],
			    walk->machine->register_name(difference->reg));
	} else if (*difference->what && input->destination && output->destination) {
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

static uint64_t past_jumps(const Walk *walk, uint64_t address)
{
	for (unsigned i = 0; i < LONGEST_DETOUR; i++) {
		const Instruction *instruction = code_reader_at(walk->readers[SIDE_INPUT], address);
		if (instruction && instruction->kind == INSTRUCTION_NOTHING)
			address = instruction_end(instruction);
		else if (instruction && instruction->kind == INSTRUCTION_JUMP &&
			 !instruction->read_count)
			address = instruction->target;
		else
			break;
	}
	return address;
}

/* Where the input goes on if the output has inlined its call, or dropped its needless branch. */
static bool find_detour(Walk *walk, const Event *input, Point *point)
{
	if (is_transfer(input))
		return calls_step_in(walk, input, point);
	*point = input->next;
	if (input->kind != EVENT_BRANCH)
		return false;
	uint64_t target = input->instruction->target;
	const Instruction *next = code_reader_at(walk->readers[SIDE_INPUT], point->address);
	if (next && next->kind == INSTRUCTION_JUMP &&
	    leaving_is_unreachable(walk, next->address, next->target)) {
		walk->last_jump[SIDE_INPUT] = input->address;
		*point = (Point){target, point->inlining, .has_jumped = true};
		return true;
	}
	return leaving_is_unreachable(walk, input->address, target) ||
	       past_jumps(walk, target) == past_jumps(walk, input->next.address);
}

/* Returns whether the two events are the same, and the walk goes on from them. */
static bool bring_in_step(Pair *pair)
{
	Walk *walk = pair->walk;
	Difference first = {0};
	for (unsigned detours = 0; walk_goes_on(walk); detours++) {
		if (walk->work_left <= 0 || detours == MOST_STEPS_IN)
			return walk_give_up(walk,
					    "it takes more work than a function of its size may");
		if (pair->input.kind == EVENT_UNDECODED)
			return walk_give_up(walk, "the input has bytes that are no instruction");
		/* Only a call that does not return is the last thing in a function. */
		if (pair->input.kind == EVENT_END)
			return false;

		Difference difference = compare(pair);
		if (!difference.what)
			return true;
		if (promotion_follow(walk, pair->state, &pair->input, &pair->output))
			return false;
		if (!first.what || first.input.kind != pair->output.kind)
			first = difference;

		Point point;
		if (!find_detour(walk, &pair->input, &point))
			break;
		pair->input = execute_until_event(walk, pair->state, SIDE_INPUT, point);
	}

	const Instruction *branch =
		pair->output.kind == EVENT_BRANCH ? pair->output.instruction : NULL;
	if (branch && branch->tests_equality && is_transfer(&pair->input) &&
	    !pair->input.destination && !walk->compared[1].base &&
	    image_region_at(walk_image(walk, SIDE_INPUT), walk->compared[1].offset) &&
	    !image_is_code(walk_image(walk, SIDE_INPUT), walk->compared[1].offset))
		return walk_give_up(
			walk, "a call was promoted by its object's class, which is not modelled");
	if (first.what)
		refute(pair, &first);
	return false;
}

static void follow_branch(const Pair *pair)
{
	Walk *walk = pair->walk;
	const Event *input = &pair->input, *output = &pair->output;
	Point taken[] = {{input->instruction->target, input->next.inlining, .has_jumped = true},
			 {output->instruction->target, .has_jumped = true}};
	bool is_swapped = input->instruction->is_inverted != output->instruction->is_inverted;
	walk->last_jump[SIDE_INPUT] = input->address;
	walk->last_jump[SIDE_OUTPUT] = output->address;
	walk_reach(walk, pair->state, input->next, is_swapped ? taken[SIDE_OUTPUT] : output->next);
	walk_reach(walk, pair->state, taken[SIDE_INPUT],
		   is_swapped ? output->next : taken[SIDE_OUTPUT]);
}

static void reach_target(const Pair *pair, uint64_t input, uint64_t output)
{
	Walk *walk = pair->walk;
	const Instruction *before = code_reader_at(walk->readers[SIDE_INPUT], input);
	const Instruction *after = code_reader_at(walk->readers[SIDE_OUTPUT], output);
	if (before && before->is_landing && after && !after->is_landing &&
	    !walk->pairing->is_instrumented)
		walk_refute(walk, TOPIC_HARDENING, (Match){{input, output}},
			    "an indirect jump can no longer land here");
	if (walk->is_first_visit) {
		g_array_append_vals(walk->proof.edges[SIDE_INPUT],
				    &(Edge){pair->input.address, input}, 1);
		g_array_append_vals(walk->proof.edges[SIDE_OUTPUT],
				    &(Edge){pair->output.address, output}, 1);
	}
	walk_reach(walk, pair->state, (Point){input, .has_jumped = true},
		   (Point){output, .has_jumped = true});
}

/* Returns whether the table has an entry. */
static bool follow_table(const Pair *pair)
{
	Walk *walk = pair->walk;
	TablePair table = tables_pair(walk, pair->input.address, pair->input.place.offset,
				      pair->output.place.offset);
	g_autoptr(GHashTable) followed = g_hash_table_new(NULL, NULL);
	walk->last_jump[SIDE_INPUT] = pair->input.address;
	walk->last_jump[SIDE_OUTPUT] = pair->output.address;
	for (unsigned i = 0; i < table.count && walk_goes_on(walk); i++) {
		uint64_t before = tables_target(walk, &table, SIDE_INPUT, i);
		uint64_t after = tables_target(walk, &table, SIDE_OUTPUT, i);
		if (before && !image_is_code(walk_image(walk, SIDE_OUTPUT), after))
			walk_refute(walk, TOPIC_CODE, place_of(pair),
				    "entry %u of its jump table is not in code", i);
		else if (before &&
			 g_hash_table_add(followed, GSIZE_TO_POINTER(hash_pair(before, after))))
			reach_target(pair, before, after);
	}
	return g_hash_table_size(followed) > 0;
}

/* Blocks that the jump never reaches are entered too. They must not read through its label. */
static void blur_labels(const Pair *pair, uint64_t shift)
{
	for (unsigned reg = 0; reg < pair->walk->machine->register_count; reg++) {
		Value *before = &pair->state->registers[SIDE_INPUT][reg];
		Value *after = &pair->state->registers[SIDE_OUTPUT][reg];
		if (before->base == (BASE_LABEL | VALUE_SIDE_BITS) && after->base == before->base &&
		    before->offset == pair->input.place.offset &&
		    after->offset - before->offset == shift)
			before->base = after->base =
				value_unknown(hash_pair(before->offset, 4)).base | VALUE_SIDE_BITS;
	}
}

/* The distance from a label is the same on both sides, so the whole layout must be. */
static void follow_distances(const Pair *pair)
{
	Walk *walk = pair->walk;
	const Routine *own = walk->function->routines[SIDE_INPUT];
	const Image *image = walk_image(walk, SIDE_INPUT);
	if (pair->input.address - own->address >= own->size) {
		walk_give_up(walk,
			     "it leads into another function, to a jump that goes by distances");
		return;
	}

	uint64_t shift = walk->function->routines[SIDE_OUTPUT]->address - own->address;
	walk->rigid_jump = place_of(pair);
	if (pair->output.place.offset - pair->input.place.offset != shift)
		walk->drifted = place_of(pair);

	blur_labels(pair, shift);
	bool is_cut_off = false;
	for (uint64_t at = own->address; at - own->address < own->size && walk_goes_on(walk);) {
		const Span *island = span_holding(image->islands, at);
		const Instruction *instruction =
			island ? NULL : code_reader_at(walk->readers[SIDE_INPUT], at);
		bool is_padding = !instruction || (instruction->kind == INSTRUCTION_NOTHING &&
						   !instruction->is_landing);
		if (is_cut_off && !is_padding)
			reach_target(pair, at, at + shift);
		is_cut_off = is_padding ? is_cut_off : !instruction_falls_through(instruction);
		at = island	   ? island->address + island->size
		     : instruction ? instruction_end(instruction)
				   : at + 1;
	}
}

static void follow_jump(const Pair *pair)
{
	Walk *walk = pair->walk;
	const Routine *own = walk->function->routines[SIDE_INPUT];
	Value target = pair->input.place;
	if (pair->input.destination)
		return;
	bool is_sided = value_is_sided(target) && value_is_sided(pair->output.place);
	if (is_sided && value_is_exactly(target, BASE_LABEL)) {
		reach_target(pair, target.offset, pair->output.place.offset);
		return;
	}
	/* In code that stayed, both sides go on alike from equal registers. */
	bool has_stayed = pair->input.address == pair->output.address &&
			  pair->input.address - own->address >= own->size &&
			  value_is_identical(target, pair->output.place);
	if (is_sided && !has_stayed && (target.base & VALUE_IN_CODE)) {
		follow_distances(pair);
		return;
	}
	if (is_sided && !(target.base & VALUE_IN_CODE) && follow_table(pair))
		return;

	unsigned reg = registers_differing(walk, pair->state, AT_AN_EXIT);
	if (reg != NO_REGISTER)
		refute(pair, &(Difference){"", reg, pair->input});
	if (pair->input.address - own->address < own->size)
		walk->open_jump = place_of(pair);
}

static void note_match(const Pair *pair)
{
	Walk *walk = pair->walk;
	const Routine *const *routines = walk->function->routines;
	Match place = place_of(pair);
	uint64_t offset = place.addresses[SIDE_INPUT] - routines[SIDE_INPUT]->address;
	if (!pair->input.instruction || !pair->output.instruction)
		return;
	if (offset < routines[SIDE_INPUT]->size &&
	    place.addresses[SIDE_OUTPUT] - routines[SIDE_OUTPUT]->address != offset)
		walk->drifted = place;
	if (walk->is_first_visit && pair->input.instruction->kind == pair->output.instruction->kind)
		g_array_append_val(walk->proof.matches, place);
}

void lockstep_compare(Walk *walk, State *state, Event input, Event output)
{
	Pair pair = {walk, state, input, output};
	while (bring_in_step(&pair)) {
		EventKind kind = pair.input.kind;
		note_match(&pair);
		if (kind == EVENT_BRANCH)
			follow_branch(&pair);
		if (kind == EVENT_JUMP)
			follow_jump(&pair);
		if (kind == EVENT_CALL)
			calls_complete(walk, state, &pair.input, &pair.output);
		else if (kind > EVENT_EFFECT)
			return;

		if (kind != EVENT_CALL &&
		    (kind == EVENT_EFFECT || !value_is_in_stack(pair.input.place)))
			state_forget_escaped(state);
		state->memory = hash_pair(state->memory, kind);

		/* A loop need not have a branch, but it has a jump backwards. */
		if (walk->has_looped) {
			walk_reach(walk, state, pair.input.next, pair.output.next);
			return;
		}
		Edge no_return = {pair.output.address, 0};
		pair.input = execute_until_event(walk, state, SIDE_INPUT, pair.input.next);
		pair.output = execute_until_event(walk, state, SIDE_OUTPUT, pair.output.next);
		if (kind == EVENT_CALL && pair.input.kind == EVENT_END)
			g_array_append_val(walk->proof.edges[SIDE_OUTPUT], no_return);
	}
}
