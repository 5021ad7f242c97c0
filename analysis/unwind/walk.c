#include "analysis/unwind/walk.h"

#include "support/memory.h"

enum {
	MOST_BYTES = 1 << 22,
	MOST_PARTS = 64,
	MOST_STATES = 1 << 17,
	STEPS_PER_BYTE = 32,
	LONGEST_DETOUR = 32, /* No-ops and jumps between a call and what follows it. */
};

typedef struct {
	uint64_t address;
	uint32_t state;
	uint64_t destination; /* Of a doubted return. */
} Arrival;

/* From an indirect jump to a group, from a group to a target, or from a call to 0. */
typedef struct {
	uint64_t from, to;
} Link;

/* Stands for a group where a link has an address. */
#define GROUP_MARK (UINT64_C(1) << 63)

typedef struct {
	const FrameRequest *request;
	const Machine *machine;
	const Routine *own;
	FrameWalk *walk;
	GArray *links;		   /* By their source. */
	uint32_t *group_states;	   /* What holds at all the jumps into each group. */
	uint32_t guessed_state;	   /* And at all those whose targets are guessed. */
	GArray *pending, *doubted; /* Arrival */
	uint64_t bytes, steps;

	/* Where paths meet with two stack pointers. A first walk only notes them, and goes on. */
	GHashTable *conflicts;
	bool notes_conflicts;

	bool misses_paths; /* It has met a jump through a table that nobody could read. */
	bool is_too_large;
} Walker;

uint32_t *frame_walk_place(const FrameWalk *walk, uint64_t address)
{
	const GArray *parts = walk->parts;
	for (guint i = 0; i < parts->len; i++) {
		const FramePart *part = &g_array_index(parts, FramePart, i);
		if (address - part->address < part->size)
			return &part->states[address - part->address];
	}
	return NULL;
}

/* NULL where the function is left, as by a tail call. */
static uint32_t *place_of(Walker *walker, uint64_t address)
{
	uint32_t *place = frame_walk_place(walker->walk, address);
	const Routine *routine = place ? NULL : image_routine_at(walker->request->image, address);
	if (!routine || (routine != walker->own && !routine->is_fragment))
		return place;

	walker->bytes += MIN(routine->size, MOST_BYTES);
	if (walker->bytes >= MOST_BYTES || walker->walk->parts->len == MOST_PARTS) {
		walker->is_too_large = true;
		return NULL;
	}
	FramePart part = {routine->address, routine->size,
			  written_zeros(routine->size * sizeof(uint32_t))};
	g_array_append_val(walker->walk->parts, part);
	return frame_walk_place(walker->walk, address);
}

static uint32_t add_state(Walker *walker, const FrameState *state)
{
	GArray *states = walker->walk->states;
	g_array_append_vals(states, state, 1);
	walker->is_too_large |= states->len > MOST_STATES;
	return states->len - 1;
}

/* A jump to the entry is a tail call like any other. */
static void go_to(Walker *walker, uint64_t address, uint32_t state)
{
	if (address != walker->request->entry)
		g_array_append_vals(walker->pending, &(Arrival){address, state, 0}, 1);
}

static bool is_inside(const Walker *walker, uint64_t address)
{
	if (frame_walk_place(walker->walk, address))
		return address != walker->request->entry;
	const Routine *routine = image_routine_at(walker->request->image, address);
	return routine && routine->is_fragment;
}

/* Where a return first does something. BOLT adds a jump even after a call that never returns. */
static uint64_t past_detour(const Walker *walker, uint64_t address, bool *leaves)
{
	for (unsigned i = 0; i < LONGEST_DETOUR && !*leaves; i++) {
		const Instruction *next = code_reader_at(walker->request->reader, address);
		bool jumps = next && next->kind == INSTRUCTION_JUMP && !next->read_count;
		if (!jumps && (!next || next->kind != INSTRUCTION_NOTHING)) {
			*leaves = next && next->kind == INSTRUCTION_RETURN;
			break;
		}
		address = jumps ? next->target : instruction_end(next);
		*leaves = !is_inside(walker, address);
	}
	return address;
}

static bool note_conflict(Walker *walker, uint64_t address, uint32_t first, uint32_t second)
{
	int32_t a = frame_walk_state(walker->walk, first)->bases[BASE_STACK];
	int32_t b = frame_walk_state(walker->walk, second)->bases[BASE_STACK];
	if (!walker->notes_conflicts || a == b || a == UNKNOWN_OFFSET || b == UNKNOWN_OFFSET)
		return false;
	bool leaves = false;
	g_hash_table_add(walker->conflicts,
			 (gpointer)(uintptr_t)past_detour(walker, address, &leaves));
	return true;
}

/* False when the state there says no more than this one already. */
static bool arrive(Walker *walker, uint64_t address, uint32_t *place, uint32_t state)
{
	if (*place == state || (*place && note_conflict(walker, address, *place, state)))
		return false;
	if (*place) {
		FrameState both = *frame_walk_state(walker->walk, *place);
		if (!frame_state_meet(&both, frame_walk_state(walker->walk, state)))
			return false;
		FrameState own = *frame_walk_state(walker->walk, state);
		if (frame_state_meet(&own, &both))
			state = add_state(walker, &both);
	}
	*place = state;
	return true;
}

static const Link *link_at(const Walker *walker, guint index, uint64_t from)
{
	const Link *link =
		index < walker->links->len ? &g_array_index(walker->links, Link, index) : NULL;
	return link && link->from == from ? link : NULL;
}

static guint first_link_from(const Walker *walker, uint64_t address)
{
	guint low = 0, high = walker->links->len;
	while (low < high) {
		guint middle = low + (high - low) / 2;
		if (g_array_index(walker->links, Link, middle).from < address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static bool never_returns(const Walker *walker, const Instruction *call)
{
	const Link *link = link_at(walker, first_link_from(walker, call->address), call->address);
	return link && !link->to;
}

static void follow_group(Walker *walker, uint64_t group, uint32_t state)
{
	uint32_t *place = &walker->group_states[group - GROUP_MARK];
	bool conflicts = *place && frame_walk_state(walker->walk, *place)->bases[BASE_STACK] !=
					   frame_walk_state(walker->walk, state)->bases[BASE_STACK];
	if (!conflicts && !arrive(walker, 0, place, state))
		return;
	const Link *link = NULL;
	for (guint i = first_link_from(walker, group); (link = link_at(walker, i, group));
	     i++, walker->steps++)
		go_to(walker, link->to, conflicts ? state : *place);
}

static void follow_indirect(Walker *walker, uint64_t jump, uint32_t state)
{
	const Link *link = NULL;
	guint first = first_link_from(walker, jump);
	for (guint i = first; (link = link_at(walker, i, jump)); i++)
		if (link->to)
			follow_group(walker, link->to, state);
	walker->walk->needs_flow = true;

	bool has_frame = frame_walk_state(walker->walk, state)->bases[BASE_STACK] !=
			 -walker->machine->return_address_size;
	if (walker->request->guesses_targets && (has_frame || !walker->guessed_state))
		walker->guessed_state = state;
	walker->misses_paths |=
		has_frame && !link_at(walker, first, jump) && !walker->request->guesses_targets;
}

static const FrameRow *row_at(const Walker *walker, uint64_t address)
{
	const FrameRequest *request = walker->request;
	return request->row_at ? request->row_at(request->context, address) : NULL;
}

static void follow_throw(Walker *walker, uint64_t return_address, uint32_t state)
{
	const FrameRequest *request = walker->request;
	Throw thrown = exception_tables_at(request->tables, return_address);
	if (thrown.kind != THROW_LANDS)
		return;

	const FrameRow *row = row_at(walker, return_address - 1);
	if (row && row->arguments_size) {
		Instruction pop = instruction_at(return_address, 0);
		FrameState popped;
		pop.update.reg = pop.update.from = walker->machine->stack_pointer;
		pop.update.step = (int16_t)MIN(row->arguments_size, INT16_MAX);
		if (frame_state_step(frame_walk_state(walker->walk, state), &pop, walker->machine,
				     &popped))
			state = add_state(walker, &popped);
	}
	go_to(walker, thrown.landing_pad, state);
}

/*
 * After a call that never returns comes the code of another path, often with another frame. If
 * that leaves with the frame still there, it is not followed. If its rules or its stack pointer
 * differ, it waits until all else has been followed, and counts only if nothing else leads there.
 */
static bool put_off_return(Walker *walker, uint64_t return_address, uint32_t state)
{
	bool leaves = false;
	uint64_t destination = past_detour(walker, return_address, &leaves);
	if (leaves)
		return frame_walk_state(walker->walk, state)->bases[BASE_STACK] !=
		       -walker->machine->return_address_size;

	const FrameRow *before = row_at(walker, return_address - 1);
	const FrameRow *after = row_at(walker, destination);
	bool conflicts = !walker->notes_conflicts &&
			 g_hash_table_contains(walker->conflicts, (gpointer)(uintptr_t)destination);
	if (!conflicts && (!before || !after || frame_rows_agree(before, after)))
		return false;
	g_array_append_vals(walker->doubted, &(Arrival){return_address, state, destination}, 1);
	return true;
}

static uint64_t end_of_part(const Walker *walker, uint64_t address)
{
	const FramePart *part = (const FramePart *)walker->walk->parts->data;
	while (address - part->address >= part->size)
		part++;
	return part->address + part->size;
}

/* Goes straight on for as long as that tells something new. */
static void follow(Walker *walker, uint64_t address, uint32_t state)
{
	uint32_t *place = place_of(walker, address);
	uint64_t end = place ? end_of_part(walker, address) : 0;
	while (place && !walker->is_too_large) {
		const Instruction *instruction = code_reader_at(walker->request->reader, address);
		walker->is_too_large |= ++walker->steps > STEPS_PER_BYTE * walker->bytes;
		if (!instruction || !arrive(walker, address, place, state))
			return;

		FrameState after;
		state = *place;
		if (frame_state_step(frame_walk_state(walker->walk, state), instruction,
				     walker->machine, &after))
			state = add_state(walker, &after);
		address = instruction_end(instruction);

		if (instruction->kind == INSTRUCTION_JUMP && instruction->read_count)
			follow_indirect(walker, instruction->address, state);
		else if (instruction->kind == INSTRUCTION_JUMP ||
			 instruction->kind == INSTRUCTION_BRANCH)
			go_to(walker, instruction->target, state);
		else if (instruction->kind == INSTRUCTION_CALL)
			follow_throw(walker, address, state);

		if (!instruction_falls_through(instruction) || address >= end ||
		    (instruction->kind == INSTRUCTION_CALL &&
		     (span_holding(walker->request->image->islands, address) ||
		      never_returns(walker, instruction) ||
		      put_off_return(walker, address, state))))
			return;
		place += instruction->length;
	}
}

/* Goes on at the next code of the function's own part that nothing has reached. */
static bool guess_target(Walker *walker, uint64_t *from)
{
	FramePart own = g_array_index(walker->walk->parts, FramePart, 0);
	bool is_cut_off = false;
	while (walker->guessed_state && *from - own.address < own.size) {
		const Instruction *next = code_reader_at(walker->request->reader, *from);
		if (!next || span_holding(walker->request->image->islands, *from))
			return false;
		bool is_reached = own.states[*from - own.address];
		if (is_cut_off && !is_reached && next->kind != INSTRUCTION_NOTHING) {
			go_to(walker, *from, walker->guessed_state);
			walker->walk->has_guessed = true;
			return true;
		}
		if (is_reached)
			is_cut_off =
				!instruction_falls_through(next) || next->kind == INSTRUCTION_CALL;
		*from = instruction_end(next);
	}
	return false;
}

static void follow_all(Walker *walker)
{
	GArray *pending = walker->pending, *doubted = walker->doubted;
	uint64_t guessed_to = walker->own->address;
	for (guint next_doubted = 0; !walker->is_too_large;) {
		if (pending->len) {
			Arrival next = g_array_index(pending, Arrival, pending->len - 1);
			g_array_set_size(pending, pending->len - 1);
			follow(walker, next.address, next.state);
		} else if (next_doubted < doubted->len && !walker->misses_paths) {
			Arrival next = g_array_index(doubted, Arrival, next_doubted++);
			const uint32_t *place = frame_walk_place(walker->walk, next.destination);
			if (!place || !*place)
				follow(walker, next.address, next.state);
		} else if (!guess_target(walker, &guessed_to)) {
			return;
		}
	}
}

static int compare_sources(gconstpointer left, gconstpointer right)
{
	const Link *a = left, *b = right;
	return (a->from > b->from) - (a->from < b->from);
}

static GArray *links_of(const Flow *flow, Side side)
{
	GArray *links = g_array_new(FALSE, FALSE, sizeof(Link));
	if (!flow || !flow->jumps)
		return links;
	for (guint i = 0; i < flow->jumps->len; i++) {
		const Edge *jump = &g_array_index(flow->jumps, Edge, i);
		g_array_append_val(links,
				   ((Link){jump->place.addresses[side], GROUP_MARK + jump->group}));
	}
	for (guint i = 0; i < flow->targets->len; i++) {
		const Edge *target = &g_array_index(flow->targets, Edge, i);
		g_array_append_val(
			links, ((Link){GROUP_MARK + target->group, target->place.addresses[side]}));
	}
	for (guint i = 0; i < flow->no_returns->len; i++)
		g_array_append_val(
			links,
			((Link){g_array_index(flow->no_returns, Match, i).addresses[side], 0}));
	g_array_sort(links, compare_sources);
	return links;
}

static FrameWalk *walk_once(const FrameRequest *request, GHashTable *conflicts,
			    bool notes_conflicts)
{
	const Routine *own = image_routine_at(request->image, request->entry);
	if (!own)
		return NULL;
	g_autoptr(FrameWalk) walk = g_new(FrameWalk, 1);
	*walk = (FrameWalk){g_array_new(FALSE, FALSE, sizeof(FramePart)),
			    .states = g_array_sized_new(FALSE, FALSE, sizeof(FrameState), 32)};
	g_autoptr(GArray) links = links_of(request->flow, request->side);
	g_autofree uint32_t *group_states =
		g_new0(uint32_t, request->flow ? request->flow->group_count + 1 : 1);
	g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(Arrival));
	g_autoptr(GArray) doubted = g_array_new(FALSE, FALSE, sizeof(Arrival));
	const Machine *machine = request->image->machine;
	Walker walker = {request,
			 machine,
			 own,
			 walk,
			 links,
			 group_states,
			 .pending = pending,
			 .doubted = doubted,
			 .conflicts = conflicts,
			 .notes_conflicts = notes_conflicts};
	walk->needs_flow = !notes_conflicts;
	FrameState first = frame_state_at_entry(machine);
	add_state(&walker, &first); /* The index 0 means "not reached". */
	follow(&walker, request->entry, add_state(&walker, &first));
	follow_all(&walker);
	return walker.is_too_large ? NULL : g_steal_pointer(&walk);
}

FrameWalk *frame_walk(const FrameRequest *request)
{
	g_autoptr(GHashTable) conflicts = g_hash_table_new(NULL, NULL);
	g_autoptr(FrameWalk) first = walk_once(request, conflicts, true);
	if (first && g_hash_table_size(conflicts))
		return walk_once(request, conflicts, false);
	return g_steal_pointer(&first);
}

void frame_walk_free(FrameWalk *walk)
{
	for (guint i = 0; i < walk->parts->len; i++)
		g_free(g_array_index(walk->parts, FramePart, i).states);
	g_array_unref(walk->parts);
	g_array_unref(walk->states);
	g_free(walk);
}
