#include "analysis/prove/throws.h"

#include "analysis/prove/agenda.h"

/* An inlined function has no frame of its own in the output, so the call that it was counts. */
static Throw throw_of_input(const Walk *walk, Point *site)
{
	for (;;) {
		Throw found = exception_tables_at(walk->exceptions[SIDE_INPUT], site->address);
		const Inlining *inlining = walk_inlining(walk, site->inlining);
		if (found.kind != THROW_PASSES || !site->inlining)
			return found;
		*site = (Point){inlining->return_address, .inlining = inlining->parent};
	}
}

/* The unwinder pops the call's arguments. */
static void land(Pair *pair, Match returns, Point input, Point output)
{
	Walk *walk = pair->walk;
	Value *pointers = state_register(pair->state, walk->machine->stack_pointer);
	uint64_t popped[SIDE_COUNT] = {0};
	for (Side side = 0; side < SIDE_COUNT; side++) {
		const FrameRow *row =
			exception_tables_may_pop(walk->exceptions[side], returns.addresses[side])
				? walk_row_at(walk, side, returns.addresses[side] - 1)
				: NULL;
		popped[side] = row ? row->arguments_size : 0;
		pointers[side].offset += popped[side];
	}
	agenda_reach(walk, pair->state, input, output);
	for (Side side = 0; side < SIDE_COUNT; side++)
		pointers[side].offset -= popped[side];
}

static void note_lost_site(Pair *pair, LostSite lost)
{
	Proof *proof = &pair->walk->proof;
	const Event *output = pair_event(pair, SIDE_OUTPUT);
	lost.call = (Span){output->address, output->next.address - output->address};
	lost.origin = pair_event(pair, SIDE_INPUT)->address;
	if (!proof->lost_sites)
		proof->lost_sites = g_array_new(FALSE, FALSE, sizeof lost);
	g_array_append_val(proof->lost_sites, lost);
}

/*
 * A table leaves out the calls that must not throw, as in a noexcept function, and also those that
 * cannot. BOLT lets exceptions pass both.
 */
static void note_lost_termination(Pair *pair, uint64_t return_address)
{
	Walk *walk = pair->walk;
	Throwing throwing =
		callees_at(walk->callees, pair_event(pair, SIDE_INPUT)->destination)->throwing;
	if (throwing == THROWS_NEVER)
		return;
	note_lost_site(pair, (LostSite){.return_address = return_address,
					.is_likely = throwing == THROWS_ON_SOME_PATH});
}

/* A pad at a function's start cannot be spelled, so GCC puts a no-op first. BOLT drops that. */
static bool follow_first_pad(Pair *pair, Point site, uint64_t pad)
{
	Walk *walk = pair->walk;
	const Routine *routine = image_routine_at(walk_image(walk, SIDE_INPUT), pad);
	const Entry *entry =
		routine ? pairing_entry(walk->pairing, SIDE_INPUT, routine->address) : NULL;
	if (!entry || site.inlining != pair_event(pair, SIDE_INPUT)->next.inlining ||
	    code_reader_past_padding(walk->readers[SIDE_INPUT], routine->address) !=
		    code_reader_past_padding(walk->readers[SIDE_INPUT], pad))
		return false;
	note_lost_site(
		pair,
		(LostSite){.return_address = site.address, entry->addresses[SIDE_OUTPUT], true});
	land(pair, (Match){{site.address, pair_event(pair, SIDE_OUTPUT)->next.address}},
	     (Point){pad, .inlining = site.inlining, .is_entry = true},
	     (Point){entry->addresses[SIDE_OUTPUT], .is_entry = true});
	return true;
}

void throws_follow(Pair *pair)
{
	Walk *walk = pair->walk;
	const Event *input = pair_event(pair, SIDE_INPUT), *output = pair_event(pair, SIDE_OUTPUT);
	Point site = input->next;
	Throw before = throw_of_input(walk, &site);
	Throw after = exception_tables_at(walk->exceptions[SIDE_OUTPUT], output->next.address);
	const char *problem = NULL;
	if (before.kind == THROW_UNREADABLE)
		walk_give_up(walk, "its exception table cannot be read");
	else if (after.kind == THROW_UNREADABLE)
		problem = "the exception table of this call cannot be read";
	else if (before.kind == THROW_LANDS && after.kind != THROW_LANDS)
		problem = after.kind == THROW_PASSES &&
					  follow_first_pad(pair, site, before.landing_pad)
				  ? NULL
				  : "the call has lost its landing pad";
	else if (before.kind != THROW_LANDS && after.kind == THROW_LANDS)
		problem = "the call has a landing pad that it did not have";
	else if (before.kind == THROW_PASSES && after.kind == THROW_TERMINATES)
		problem = "an exception from this call now ends the program";
	else if (before.kind == THROW_TERMINATES && after.kind == THROW_PASSES)
		note_lost_termination(pair, site.address);
	else if (before.kind == THROW_LANDS && before.actions != after.actions)
		walk_refute(walk, TOPIC_TYPES, pair_place(pair),
			    "the call catches other exceptions");
	else if (before.kind == THROW_LANDS && site.inlining != input->next.inlining)
		walk_give_up(walk, "an exception leaves the frame of an inlined function");
	else if (before.kind == THROW_LANDS)
		land(pair, (Match){{site.address, output->next.address}},
		     (Point){before.landing_pad, .inlining = site.inlining, .is_entry = true},
		     (Point){after.landing_pad, .is_entry = true});
	if (problem)
		walk_refute(walk, TOPIC_EXCEPTIONS, pair_place(pair), "%s", problem);
}
