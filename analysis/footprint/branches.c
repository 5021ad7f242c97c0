#include "analysis/footprint/branches.h"

enum { LONGEST_BRIDGE = 256 }; /* In blocks searched. */

static void fork_free(gpointer fork)
{
	g_array_unref(((Fork *)fork)->ways);
	g_free(fork);
}

Branches *branches_new(const Image *image)
{
	Branches *branches = g_new0(Branches, 1);
	branches->code = blocks_new(image);
	branches->forks = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, fork_free);
	branches->entries.ways = g_array_new(FALSE, FALSE, sizeof(Way));
	branches->order = g_ptr_array_new();
	return branches;
}

void branches_free(Branches *branches)
{
	g_ptr_array_unref(branches->order);
	g_array_unref(branches->entries.ways);
	g_hash_table_unref(branches->forks);
	blocks_free(branches->code);
	g_free(branches);
}

static int compare_targets(gconstpointer left, gconstpointer right)
{
	const Block *a = ((const Way *)left)->target, *b = ((const Way *)right)->target;
	if (!a || !b)
		return !a - !b;
	return (a->address > b->address) - (a->address < b->address);
}

static int compare_counts(gconstpointer left, gconstpointer right)
{
	const Way *a = left, *b = right;
	return (a->count < b->count) - (a->count > b->count);
}

/* Profiles that were joined by `cat` repeat a record. */
static void sort_ways(GArray *ways)
{
	g_array_sort(ways, compare_targets);
	guint kept = 0;
	for (guint i = 0; i < ways->len; i++) {
		const Way *way = &g_array_index(ways, Way, i);
		if (kept && g_array_index(ways, Way, kept - 1).target == way->target)
			g_array_index(ways, Way, kept - 1).count += way->count;
		else
			g_array_index(ways, Way, kept++) = *way;
	}
	g_array_set_size(ways, kept);
	g_array_sort(ways, compare_counts);
}

static void add_way(Fork *fork, Way way)
{
	g_array_append_val(fork->ways, way);
	fork->count += way.count;
	/* So that memory follows the distinct records, and not the size of the file. */
	if (fork->ways->len > 2 * fork->merged + 2) {
		sort_ways(fork->ways);
		fork->merged = fork->ways->len;
	}
}

void branches_add(Branches *branches, uint64_t from, uint64_t to, uint64_t count)
{
	Way way = {to ? block_at(branches->code, to) : NULL, (double)count, .is_taken = true};
	if (!from) {
		/* Within a function it is a return, or a label's count that repeats the others. */
		if (way.target && way.target->routine && way.target->routine->address == to)
			add_way(&branches->entries, way);
		return;
	}

	/* A trace needs no record to run into the next block, nor to return from a call. */
	Block *transfer = block_at(branches->code, from);
	bool is_call = transfer->kind == INSTRUCTION_CALL;
	if (!transfer->routine || transfer->last != from || transfer->kind >= INSTRUCTION_RETURN ||
	    (is_call && way.target && way.target->routine == transfer->routine &&
	     to != transfer->routine->address))
		return;
	if (transfer->kind == INSTRUCTION_BRANCH) {
		way.is_taken = !to || to == transfer->target;
		way.target = block_after(branches->code, transfer, way.is_taken);
	}

	Fork *fork = branches_fork(branches, transfer);
	if (!fork) {
		fork = g_new(Fork, 1);
		*fork = (Fork){transfer, .ways = g_array_new(FALSE, FALSE, sizeof(Way))};
		g_hash_table_insert(branches->forks, &transfer->last, fork);
	}
	add_way(fork, way);
}

/* BOLT takes a jump behind a branch for its other side, and records that at the jump alone. */
static void add_fall_into_jump(const Branches *branches, Fork *fork)
{
	if (fork->transfer->kind != INSTRUCTION_BRANCH)
		return;
	for (guint i = 0; i < fork->ways->len; i++)
		if (!g_array_index(fork->ways, Way, i).is_taken)
			return;

	Block *next = block_after(branches->code, fork->transfer, false);
	const Fork *jump = branches_fork(branches, next);
	if (jump && block_jumps_directly(next) && next->instructions == 1)
		add_way(fork, (Way){next, jump->count, .is_taken = false});
}

static int compare_forks(gconstpointer left, gconstpointer right)
{
	uint64_t a = ((const Fork *)left)->transfer->last,
		 b = ((const Fork *)right)->transfer->last;
	return (a > b) - (a < b);
}

/* A function in a depth-first search of the calls: its first fork, and the next way to follow. */
typedef struct {
	GList *first, *fork;
	guint way;
} Visit;

static const Routine *routine_of(const GList *link)
{
	return link ? ((const Fork *)link->data)->transfer->routine : NULL;
}

static void begin_visit(GArray *visits, GHashTable *unvisited, const Routine *routine)
{
	GList *first = g_hash_table_lookup(unvisited, routine);
	if (g_hash_table_remove(unvisited, routine))
		g_array_append_val(visits, ((Visit){first, first, 0}));
}

/* Adds the first fork of each function that is reached, before those of its callees. */
static void visit_callees(GQueue *firsts, GHashTable *unvisited, const Routine *routine)
{
	g_autoptr(GArray) visits = g_array_new(FALSE, FALSE, sizeof(Visit));
	begin_visit(visits, unvisited, routine);
	while (visits->len) {
		Visit *visit = &g_array_index(visits, Visit, visits->len - 1);
		if (routine_of(visit->fork) != routine_of(visit->first)) {
			g_queue_push_head(firsts, visit->first);
			g_array_set_size(visits, visits->len - 1);
			continue;
		}

		const GArray *ways = ((const Fork *)visit->fork->data)->ways;
		const Block *target = g_array_index(ways, Way, visit->way).target;
		if (++visit->way == ways->len)
			*visit = (Visit){visit->first, visit->fork->next, 0};
		if (target)
			begin_visit(visits, unvisited, target->routine);
	}
}

void branches_finish(Branches *branches)
{
	g_autoptr(GList) forks =
		g_list_sort(g_hash_table_get_values(branches->forks), compare_forks);
	g_autoptr(GHashTable) unvisited = g_hash_table_new(NULL, NULL);
	sort_ways(branches->entries.ways);
	for (GList *link = forks; link; link = link->next) {
		add_fall_into_jump(branches, link->data);
		sort_ways(((Fork *)link->data)->ways);
		if (routine_of(link) != routine_of(link->prev))
			g_hash_table_insert(unvisited, (gpointer)routine_of(link), link);
	}

	g_autoptr(GQueue) firsts = g_queue_new();
	for (const GList *link = forks; link; link = link->next)
		visit_callees(firsts, unvisited, routine_of(link));
	for (const GList *first; (first = g_queue_pop_head(firsts));)
		for (const GList *link = first; routine_of(link) == routine_of(first);
		     link = link->next)
			if (block_forks(((const Fork *)link->data)->transfer))
				g_ptr_array_add(branches->order, link->data);
}

Block *branches_bridge(const Branches *branches, Block *block)
{
	Block *fall = block_after(branches->code, block, false);
	Block *taken = block_after(branches->code, block, true);
	struct {
		Block *reached, *side;
	} queue[LONGEST_BRIDGE] = {{fall, fall}, {taken, taken}};
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

	for (unsigned next = 0, end = 2; next < end; next++) {
		Block *at = queue[next].reached;
		if (at->routine != block->routine || !g_hash_table_add(seen, at))
			continue;
		if (branches_fork(branches, at))
			return queue[next].side;

		bool is_branch = at->kind == INSTRUCTION_BRANCH;
		const bool goes[] = {is_branch || at->kind == INSTRUCTION_CALL,
				     is_branch || block_jumps_directly(at)};
		for (unsigned is_taken = 0; is_taken < 2 && end < LONGEST_BRIDGE; is_taken++)
			if (goes[is_taken]) {
				queue[end].reached = block_after(branches->code, at, is_taken);
				queue[end++].side = queue[next].side;
			}
	}
	/* BOLT counts neither side of a branch into another function, such as a cold part. */
	return taken->routine != block->routine ? fall : NULL;
}
