#include "analysis/prove/proof.h"

#include <string.h>

#include "analysis/prove/walk.h"

enum {
	WORK_PER_BYTE = 400,
	LEAST_WORK = 400000,
	WORK_OF_A_MEETING = 8,
	BLOCK_SIZE = 1 << 20,
	MOST_BLOCKS = 256
};

/* Passes whose code the walk cannot follow. Under them a difference proves nothing. */
static const char *const unmodelled_flags[] = {"cmov-conversion",
					       "three-way-branch",
					       "inline-memcpy",
					       "memcpy1-spec",
					       "insert-retpolines",
					       "jt-footprint-reduction",
					       "simplify-rodata-loads",
					       "reorder-data",
					       "frame-opt-rm-stores",
					       "icp-old-code-sequence",
					       "use-aggr-reg-reassign",
					       "trap-avx512",
					       "tail-duplication-const-copy-propagation"};

typedef struct Node Node;
struct Node {
	Point points[SIDE_COUNT];
	uint64_t last_jumps[SIDE_COUNT];
	Meeting *meeting;
	Node *next_waiting;
	bool is_waiting, was_walked;
};

typedef struct Agenda {
	GHashTable *nodes;
	Node *first_waiting, *last_waiting;
	GArray *labels; /* Match */
	GHashTable *known_labels;
	uint64_t salt; /* Keeps walks from a label apart from those from the entry. */

	GPtrArray *blocks;
	size_t used;
} Agenda;

struct Prover {
	Walk walk; /* What lasts from function to function. */
	Agenda agenda;
	char *unmodelled; /* Why no difference is certain, or NULL. */
};

void proof_clear(Proof *proof)
{
	g_clear_pointer(&proof->reason, g_free);
	g_clear_pointer(&proof->matches, g_array_unref);
	g_clear_pointer(&proof->promotions, g_array_unref);
	g_clear_pointer(&proof->unreached, g_array_unref);
	for (Side side = 0; side < SIDE_COUNT; side++)
		g_clear_pointer(&proof->edges[side], g_array_unref);
}

bool walk_refute(Walk *walk, Topic topic, Match place, const char *format, ...)
{
	if (!walk_goes_on(walk))
		return false;
	if (walk->doubt)
		return walk_give_up(walk, walk->doubt);
	va_list values;
	va_start(values, format);
	walk->proof.reason = g_strdup_vprintf(format, values);
	va_end(values);
	walk->proof.state = PROOF_REFUTED;
	walk->proof.topic = topic;
	walk->proof.place = place;
	return false;
}

bool walk_give_up(Walk *walk, const char *reason)
{
	if (walk_goes_on(walk)) {
		walk->proof.state = PROOF_UNPROVED;
		walk->proof.reason = g_strdup(reason);
	}
	return false;
}

static bool page_has_code(const Image *image, uint64_t page)
{
	enum { PAGE_SIZE = 4096 };
	for (guint i = 0; i < image->regions->len; i++) {
		const Region *region = &g_array_index(image->regions, Region, i);
		if (region->is_code && region->address < page + PAGE_SIZE &&
		    page < region->address + region->size)
			return true;
	}
	return false;
}

bool walk_same(Walk *walk, Value input, Value output)
{
	if (value_key(input) != value_key(output))
		return false;
	if (!value_is_sided(input) || !value_is_sided(output) || input.offset == output.offset)
		return true;
	if (value_is_exactly(input, BASE_PAGE))
		return page_has_code(walk_image(walk, SIDE_INPUT), input.offset) &&
		       page_has_code(walk_image(walk, SIDE_OUTPUT), output.offset);

	/* Two tables are compared where a jump goes through them. */
	Match labels = {{input.offset, output.offset}};
	if ((input.base & VALUE_IN_CODE) &&
	    g_hash_table_add(walk->agenda->known_labels,
			     GSIZE_TO_POINTER(hash_pair(input.offset, output.offset))))
		g_array_append_val(walk->agenda->labels, labels);
	return (input.base & VALUE_IN_CODE) == (output.base & VALUE_IN_CODE);
}

/* From blocks that serve one function after the other. NULL past their limit. */
static void *allocate(Agenda *agenda, size_t size)
{
	size = (size + 15) / 16 * 16;
	if (agenda->used % BLOCK_SIZE + size >= BLOCK_SIZE)
		agenda->used += BLOCK_SIZE - agenda->used % BLOCK_SIZE;
	size_t block = agenda->used / BLOCK_SIZE;
	if (block == MOST_BLOCKS)
		return NULL;
	if (block == agenda->blocks->len)
		g_ptr_array_add(agenda->blocks, g_malloc(BLOCK_SIZE));
	agenda->used += size;
	return (char *)agenda->blocks->pdata[block] + (agenda->used - size) % BLOCK_SIZE;
}

static void enqueue(Agenda *agenda, Node *node)
{
	if (node->is_waiting)
		return;
	node->is_waiting = true;
	node->next_waiting = NULL;
	*(agenda->first_waiting ? &agenda->last_waiting->next_waiting : &agenda->first_waiting) =
		node;
	agenda->last_waiting = node;
}

void walk_reach(Walk *walk, const State *state, Point input, Point output)
{
	Agenda *agenda = walk->agenda;
	uint64_t name = hash_pair(hash_pair(input.address, output.address),
				  agenda->salt << 32 | input.inlining);
	Node *node = g_hash_table_lookup(agenda->nodes, GSIZE_TO_POINTER(name));
	walk->work_left -= WORK_OF_A_MEETING;
	if (node) {
		if (meeting_join(node->meeting, state))
			enqueue(agenda, node);
		return;
	}

	node = allocate(agenda, sizeof *node + meeting_size(state));
	if (!node) {
		walk_give_up(walk, "it takes more memory than a function may");
		return;
	}
	*node = (Node){{input, output},
		       {walk->last_jump[SIDE_INPUT], walk->last_jump[SIDE_OUTPUT]},
		       .meeting = meeting_init(node + 1, name, state,
					       walk->follows_frame ? NULL : walk->machine)};
	g_hash_table_insert(agenda->nodes, GSIZE_TO_POINTER(name), node);
	enqueue(agenda, node);
}

static void run_agenda(Walk *walk)
{
	Agenda *agenda = walk->agenda;
	State state;
	while (agenda->first_waiting && walk_goes_on(walk)) {
		Node *node = agenda->first_waiting;
		agenda->first_waiting = node->next_waiting;
		node->is_waiting = false;
		walk->is_first_visit = !node->was_walked;
		node->was_walked = true;

		walk->has_looped = false;
		memcpy(walk->last_jump, node->last_jumps, sizeof walk->last_jump);
		state_copy(&state, meeting_state(node->meeting));
		Event input =
			execute_until_event(walk, &state, SIDE_INPUT, node->points[SIDE_INPUT]);
		Event output =
			execute_until_event(walk, &state, SIDE_OUTPUT, node->points[SIDE_OUTPUT]);
		lockstep_compare(walk, &state, input, output);
	}
}

/* With the same in every register on both sides. Inside a function the frame's depth is unknown. */
static void walk_from(Walk *walk, Match start, bool is_entry)
{
	const Machine *machine = walk->machine;
	State state;
	memset(&state, 0, offsetof(State, slots));
	for (Side side = 0; side < SIDE_COUNT; side++) {
		for (unsigned reg = 0; reg < machine->register_count; reg++)
			state.registers[side][reg] = walk_entry_value(reg);
		if (is_entry)
			state.registers[side][machine->stack_pointer] = (Value){BASE_STACK, 0};
		walk->last_jump[side] = start.addresses[side];
	}
	walk->agenda->salt = !is_entry;
	walk->is_from_entry = is_entry;
	walk_reach(walk, &state, (Point){start.addresses[SIDE_INPUT], .is_entry = true},
		   (Point){start.addresses[SIDE_OUTPUT], .is_entry = true});
	run_agenda(walk);
}

static void compare_islands(Walk *walk, Match start, const Span *island)
{
	uint64_t size = island->address + island->size - start.addresses[SIDE_INPUT];
	for (uint64_t at = 0, step = 0; at < size && walk_goes_on(walk); at += step) {
		Value before, after;
		step = (start.addresses[SIDE_INPUT] + at) % WHOLE || size - at < WHOLE ? 1 : WHOLE;
		address_holds(walk, SIDE_INPUT, start.addresses[SIDE_INPUT] + at, (unsigned)step,
			      &before);
		if (!address_holds(walk, SIDE_OUTPUT, start.addresses[SIDE_OUTPUT] + at,
				   (unsigned)step, &after) ||
		    !walk_same(walk, before, after))
			walk_refute(walk, TOPIC_CODE, start, "the data among its code differs");
	}
}

/* Such labels have been reached by the jump that goes by distances. */
static bool is_in_rigid_layout(const Walk *walk, Match labels)
{
	const Routine *const *routines = walk->function->routines;
	uint64_t offset = labels.addresses[SIDE_INPUT] - routines[SIDE_INPUT]->address;
	return walk->rigid_jump.addresses[SIDE_INPUT] && offset <= routines[SIDE_INPUT]->size &&
	       labels.addresses[SIDE_OUTPUT] - routines[SIDE_OUTPUT]->address == offset;
}

static void follow_labels(Walk *walk, guint first)
{
	const GArray *labels = walk->agenda->labels;
	for (guint i = first; i < labels->len && walk_goes_on(walk); i++) {
		Match start = g_array_index(labels, Match, i);
		const Span *island = span_holding(walk_image(walk, SIDE_INPUT)->islands,
						  start.addresses[SIDE_INPUT]);
		if (island)
			compare_islands(walk, start, island);
		else if (!is_in_rigid_layout(walk, start))
			walk_from(walk, start, false);
	}
}

/* The first instruction from `at` on that does something and was not visited, or 0. */
static uint64_t next_unvisited(const Walk *walk, uint64_t at)
{
	const Routine *own = walk->function->routines[SIDE_INPUT];
	while (at - own->address < own->size) {
		const Span *island = span_holding(walk_image(walk, SIDE_INPUT)->islands, at);
		const Instruction *instruction =
			island ? NULL : code_reader_at(walk->readers[SIDE_INPUT], at);
		bool is_filler = instruction && (instruction->kind == INSTRUCTION_NOTHING ||
						 instruction->kind == INSTRUCTION_TRAP);
		if (!island && !is_filler && !walk->visited[at - own->address])
			return at;
		at = island	   ? island->address + island->size
		     : instruction ? instruction_end(instruction)
				   : at + 1;
	}
	return 0;
}

static bool has_unvisited_code(const Walk *walk)
{
	return next_unvisited(walk, walk->function->routines[SIDE_INPUT]->address) != 0;
}

/* With the no-ops before each stretch, on which its label may stand. */
static GArray *list_unreached(const Walk *walk)
{
	const Routine *own = walk->function->routines[SIDE_INPUT];
	GArray *unreached = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	uint64_t coming = next_unvisited(walk, own->address);
	guint settled = 0;
	for (uint64_t at = own->address; coming;) {
		const Instruction *instruction = code_reader_at(walk->readers[SIDE_INPUT], at);
		if (!instruction || at > coming)
			break;
		if (at == coming || instruction->kind == INSTRUCTION_NOTHING)
			g_array_append_val(unreached, at);
		else
			g_array_set_size(unreached, settled);
		if (at == coming) {
			settled = unreached->len;
			coming = next_unvisited(walk, instruction_end(instruction));
		}
		at = instruction_end(instruction);
	}
	return unreached;
}

/* BOLT cannot tell where such a jump goes either, so it leaves the tables where they are. */
static void follow_open_jump(Walk *walk)
{
	static const char reason[] = "it jumps through a register to places that are not known";
	g_autoptr(GArray) unused = tables_unused(walk);
	guint labels = walk->agenda->labels->len;
	walk->doubt = reason;
	for (guint i = 0; i < unused->len; i++) {
		uint64_t address = g_array_index(unused, uint64_t, i);
		TablePair table =
			tables_pair(walk, walk->open_jump.addresses[SIDE_INPUT], address, address);
		for (unsigned entry = 0; entry < table.count && walk_goes_on(walk); entry++) {
			Match start = {{tables_target(walk, &table, SIDE_INPUT, entry),
					tables_target(walk, &table, SIDE_OUTPUT, entry)}};
			if (!start.addresses[SIDE_INPUT])
				continue;
			for (Side side = 0; side < SIDE_COUNT; side++)
				g_array_append_vals(walk->proof.edges[side],
						    &(Edge){walk->open_jump.addresses[side],
							    start.addresses[side]},
						    1);
			walk_from(walk, start, false);
		}
	}
	follow_labels(walk, labels);
	if (has_unvisited_code(walk))
		walk_give_up(walk, reason);
}

static void walk_entries(Walk *walk)
{
	const Pairing *pairing = walk->pairing;
	const Routine *own = walk->function->routines[SIDE_INPUT];
	const Entry *end = &g_array_index(pairing->entries, Entry, pairing->entries->len);
	for (const Entry *entry = pairing_entry(pairing, SIDE_INPUT, own->address);
	     entry < end && entry->addresses[SIDE_INPUT] - own->address < own->size; entry++) {
		Match start = {{entry->addresses[SIDE_INPUT], entry->addresses[SIDE_OUTPUT]}};
		const Instruction *before =
			code_reader_at(walk->readers[SIDE_INPUT], start.addresses[SIDE_INPUT]);
		const Instruction *after =
			code_reader_at(walk->readers[SIDE_OUTPUT], start.addresses[SIDE_OUTPUT]);
		if (before && before->is_landing && after && !after->is_landing &&
		    !pairing->is_instrumented)
			walk_refute(walk, TOPIC_HARDENING, start,
				    "an indirect call can no longer land here");
		walk_from(walk, start,
			  start.addresses[SIDE_INPUT] == own->address && !own->is_fragment);
	}
}

static void check_whole(Walk *walk)
{
	if (walk->has_scratched && walk->uses_red_zone && !walk->follows_frame)
		walk_give_up(walk, "its counters share the red zone with its locals");
	if (walk->below_stack[SIDE_OUTPUT] && !walk->below_stack[SIDE_INPUT])
		walk_refute(walk, TOPIC_STACK, (Match){{0, walk->below_stack[SIDE_OUTPUT]}},
			    "reaches below the stack pointer and its red zone, where a signal "
			    "overwrites it");
	if (walk->shifted_store.addresses[SIDE_INPUT] && walk->has_escaped)
		walk_refute(walk, TOPIC_STACK, walk->shifted_store,
			    "the frame has moved, though pointers lead into it");
	if (walk->rigid_jump.addresses[SIDE_INPUT] && walk->drifted.addresses[SIDE_INPUT])
		walk_refute(walk, TOPIC_CODE, walk->drifted,
			    "its code has moved, though a jump goes by distances in it");
	if (walk->open_jump.addresses[SIDE_INPUT] && walk_goes_on(walk) && has_unvisited_code(walk))
		follow_open_jump(walk);
}

static Proof attempt(Prover *prover, const FunctionPair *function, bool follows_frame)
{
	Agenda *agenda = &prover->agenda;
	g_autofree guint8 *visited = g_malloc0(function->routines[SIDE_INPUT]->size + 1);
	Walk walk = prover->walk;
	walk.function = function;
	walk.follows_frame = follows_frame;
	walk.work_left =
		LEAST_WORK + WORK_PER_BYTE * (int64_t)MAX(function->routines[SIDE_INPUT]->size,
							  function->routines[SIDE_OUTPUT]->size);
	walk.visited = visited;
	walk.tables = tables_new();
	walk.proof.matches = g_array_new(FALSE, FALSE, sizeof(Match));
	walk.proof.promotions = g_array_new(FALSE, FALSE, sizeof(Match));
	for (Side side = 0; side < SIDE_COUNT; side++)
		walk.proof.edges[side] = g_array_new(FALSE, FALSE, sizeof(Edge));

	g_array_set_size(walk.inlinings, 1);
	g_array_set_size(agenda->labels, 0);
	g_hash_table_remove_all(agenda->nodes);
	g_hash_table_remove_all(agenda->known_labels);
	agenda->first_waiting = NULL;
	agenda->used = 0;

	walk_entries(&walk);
	follow_labels(&walk, 0);
	check_whole(&walk);
	if (walk_goes_on(&walk) && walk_image(&walk, SIDE_INPUT)->is_fixed &&
	    !walk.pairing->moves_functions)
		walk.proof.unreached = list_unreached(&walk);
	tables_free(walk.tables);
	return walk.proof;
}

Proof prover_prove(Prover *prover, const FunctionPair *function)
{
	Proof proof = attempt(prover, function, false);
	if (proof.state != PROOF_PROVED) {
		proof_clear(&proof);
		proof = attempt(prover, function, true);
	}
	if (proof.state == PROOF_REFUTED && prover->unmodelled && proof.topic == TOPIC_CODE) {
		proof.state = PROOF_UNPROVED;
		g_free(proof.reason);
		proof.reason = g_strdup(prover->unmodelled);
	}
	return proof;
}

Prover *prover_new(const Pairing *pairing, const ExceptionTables *const tables[SIDE_COUNT],
		   CodeReader *const readers[SIDE_COUNT])
{
	Prover *prover = g_new0(Prover, 1);
	Walk *walk = &prover->walk;
	prover->agenda = (Agenda){.nodes = g_hash_table_new(NULL, NULL),
				  .labels = g_array_new(FALSE, FALSE, sizeof(Match)),
				  .known_labels = g_hash_table_new(NULL, NULL),
				  .blocks = g_ptr_array_new_with_free_func(g_free)};
	*walk = (Walk){pairing,
		       pairing->images[SIDE_INPUT]->machine,
		       {tables[SIDE_INPUT], tables[SIDE_OUTPUT]},
		       {readers[SIDE_INPUT], readers[SIDE_OUTPUT]},
		       .callees = g_hash_table_new_full(NULL, NULL, NULL, g_free),
		       .inlinings = g_array_new(FALSE, TRUE, sizeof(Inlining)),
		       .agenda = &prover->agenda};
	for (unsigned reg = 0; reg < walk->machine->register_count; reg++)
		walk->roles[reg] = walk->machine->role(reg);

	for (size_t i = 0; i < G_N_ELEMENTS(unmodelled_flags) && !prover->unmodelled; i++)
		if (pairing_has_flag(pairing, unmodelled_flags[i]))
			prover->unmodelled = g_strdup_printf(
				"it differs, as it may under -%s, which is not modelled",
				unmodelled_flags[i]);
	/* Other releases of BOLT count with other sequences there. */
	if (pairing->is_instrumented && walk->machine != &x86_64_machine && !prover->unmodelled)
		prover->unmodelled = g_strdup("it has instrumentation of a form that is not known");
	return prover;
}

void prover_free(Prover *prover)
{
	g_hash_table_unref(prover->agenda.nodes);
	g_array_unref(prover->agenda.labels);
	g_hash_table_unref(prover->agenda.known_labels);
	g_ptr_array_unref(prover->agenda.blocks);
	g_hash_table_unref(prover->walk.callees);
	g_array_unref(prover->walk.inlinings);
	g_free(prover->unmodelled);
	g_free(prover);
}
