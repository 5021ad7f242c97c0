#include "analysis/prove/agenda.h"

#include "analysis/prove/meeting.h"

enum { WORK_OF_A_MEETING = 8, BLOCK_SIZE = 1 << 20, MOST_BLOCKS = 256, FIRST_BUCKETS = 256 };

typedef struct Node Node;
struct Node {
	Meeting meeting;
	Point points[SIDE_COUNT];
	guint group; /* If not 0, the node stands for all its targets. */
	uint64_t salt;
	Node *next_in_bucket;
	bool is_waiting, was_walked;
};

struct Agenda {
	GPtrArray *buckets; /* Chains of nodes, by their names. */
	guint node_count;
	GPtrArray *waiting; /* A heap. */
	GPtrArray *group_nodes;
	uint64_t salt;

	GPtrArray *blocks; /* They serve one function after the other. */
	size_t used;
};

Agenda *agenda_new(void)
{
	Agenda agenda = {g_ptr_array_new(), .waiting = g_ptr_array_new(),
			 .group_nodes = g_ptr_array_new(),
			 .blocks = g_ptr_array_new_with_free_func(g_free)};
	return g_memdup2(&agenda, sizeof agenda);
}

void agenda_free(Agenda *agenda)
{
	g_ptr_array_unref(agenda->buckets);
	g_ptr_array_unref(agenda->waiting);
	g_ptr_array_unref(agenda->group_nodes);
	g_ptr_array_unref(agenda->blocks);
	g_free(agenda);
}

void agenda_reset(Agenda *agenda)
{
	g_ptr_array_set_size(agenda->buckets, 0);
	g_ptr_array_set_size(agenda->buckets, FIRST_BUCKETS);
	g_ptr_array_set_size(agenda->waiting, 0);
	g_ptr_array_set_size(agenda->group_nodes, 0);
	agenda->node_count = 0;
	agenda->salt = agenda->used = 0;
}

void agenda_set_salt(Agenda *agenda, uint64_t salt)
{
	agenda->salt = salt;
}

static void *allocate(void *context, size_t size)
{
	Agenda *agenda = ((Walk *)context)->agenda;
	size = (size + 15) / 16 * 16;
	g_assert(size < BLOCK_SIZE);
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

static void forget(void *walk, Side side, Value value)
{
	walk_let_escape(walk, side, value);
}

static Node **bucket_of(const GPtrArray *buckets, uint64_t name)
{
	return (Node **)&buckets->pdata[name & (buckets->len - 1)];
}

static void link_node(const GPtrArray *buckets, Node *node)
{
	Node **bucket = bucket_of(buckets, node->meeting.name);
	node->next_in_bucket = *bucket;
	*bucket = node;
}

static void add_node(Agenda *agenda, Node *node)
{
	link_node(agenda->buckets, node);
	if (++agenda->node_count < agenda->buckets->len)
		return;
	g_autoptr(GPtrArray) old = agenda->buckets;
	agenda->buckets = g_ptr_array_new();
	g_ptr_array_set_size(agenda->buckets, (gint)old->len * 4);
	for (guint i = 0; i < old->len; i++) {
		for (Node *each = old->pdata[i], *next = NULL; each; each = next) {
			next = each->next_in_bucket;
			link_node(agenda->buckets, each);
		}
	}
}

/* In the input's order, most paths into a place have come before it is walked. Groups come last. */
static uint64_t rank_of(const Node *node)
{
	return node->group			   ? UINT64_MAX
	       : node->points[SIDE_INPUT].inlining ? 0
						   : node->points[SIDE_INPUT].address;
}

static void enqueue(Agenda *agenda, Node *node)
{
	if (node->is_waiting)
		return;
	node->is_waiting = true;
	guint at = agenda->waiting->len;
	g_ptr_array_add(agenda->waiting, node);
	Node **heap = (Node **)agenda->waiting->pdata;
	for (; at && rank_of(heap[(at - 1) / 2]) > rank_of(node); at = (at - 1) / 2)
		heap[at] = heap[(at - 1) / 2];
	heap[at] = node;
}

static Node *dequeue(Agenda *agenda)
{
	Node **heap = (Node **)agenda->waiting->pdata, *first = heap[0];
	guint count = --agenda->waiting->len, at = 0;
	for (guint child = 1; child < count; at = child, child = 2 * at + 1) {
		child += child + 1 < count && rank_of(heap[child + 1]) < rank_of(heap[child]);
		if (rank_of(heap[child]) >= rank_of(heap[count]))
			break;
		heap[at] = heap[child];
	}
	heap[at] = heap[count];
	first->is_waiting = false;
	return first;
}

/* An exact walk keeps little more than that a register is the same, so that it seldom comes back.
 */
static void forget_equal_registers(const Walk *walk, State *state)
{
	for (RegisterSet left = state->held; left;) {
		unsigned reg = register_take(&left);
		Form form = value_form(state->registers[reg][SIDE_INPUT]);
		bool frames =
			reg == walk->machine->stack_pointer || reg == walk->machine->frame_pointer;
		if (form < FORM_PAGE && !(frames && form == FORM_STACK) &&
		    state_agrees_on(state, reg))
			state->held &= ~register_bit(reg);
	}
}

static void reach(Walk *walk, State *state, Point input, Point output, guint group)
{
	Agenda *agenda = walk->agenda;
	uint64_t name = hash_pair(hash_pair(input.address + agenda->salt, output.address),
				  (uint64_t)group << 32 | input.inlining);
	MeetingHooks hooks = {allocate, forget, walk, walk->method.frame == FRAME_PRIVATE,
			      walk->machine->stack_pointer};
	RegisterSet held = state->held;
	walk->work_left -= WORK_OF_A_MEETING + state->slot_counts[SIDE_INPUT] / 8;
	if (walk->method.frame == FRAME_EXACT)
		forget_equal_registers(walk, state);

	Node *node = *bucket_of(agenda->buckets, name);
	while (node && node->meeting.name != name)
		node = node->next_in_bucket;
	MeetingResult result = MEETING_FULL;
	if (node) {
		result = meeting_join(&node->meeting, state, &hooks);
	} else if ((node = allocate(walk, sizeof *node))) {
		*node = (Node){{.name = name}, {input, output}, group, .salt = agenda->salt};
		add_node(agenda, node);
		if (group)
			g_ptr_array_add(agenda->group_nodes, node);
		result = meeting_start(&node->meeting, state, &hooks);
	}
	state->held = held;

	if (result == MEETING_FULL)
		walk_give_up(walk, "it takes more memory than a function may");
	else if (result == MEETING_CHANGED)
		enqueue(agenda, node);
}

void agenda_reach(Walk *walk, State *state, Point input, Point output)
{
	reach(walk, state, input, output, 0);
}

void agenda_reach_group(Walk *walk, State *state, guint group)
{
	reach(walk, state, (Point){0}, (Point){0}, group);
}

void agenda_revisit_group(Walk *walk, guint group)
{
	const GPtrArray *nodes = walk->agenda->group_nodes;
	for (guint i = 0; i < nodes->len; i++)
		if (((Node *)nodes->pdata[i])->group == group)
			enqueue(walk->agenda, nodes->pdata[i]);
}

bool agenda_take(Walk *walk, State *state, Point points[SIDE_COUNT])
{
	Agenda *agenda = walk->agenda;
	while (agenda->waiting->len && !walk->is_stopped) {
		Node *node = dequeue(agenda);
		agenda->salt = node->salt;
		meeting_read(&node->meeting, state);
		if (!node->group) {
			walk->is_first_visit = !node->was_walked;
			node->was_walked = true;
			points[SIDE_INPUT] = node->points[SIDE_INPUT];
			points[SIDE_OUTPUT] = node->points[SIDE_OUTPUT];
			return true;
		}

		const GArray *targets = walk_group(walk, node->group)->targets;
		for (guint i = 0; i < targets->len; i++) {
			const uint64_t *at = g_array_index(targets, Match, i).addresses;
			agenda_reach(walk, state, (Point){at[SIDE_INPUT], .is_entry = true},
				     (Point){at[SIDE_OUTPUT], .is_entry = true});
		}
	}
	return false;
}
