/*
 * At each fork a way is drawn from those with counts left, and calls return to their callers. When
 * the stack is empty the trace enters anew; at last it resumes wherever counts are left, callers
 * first.
 */
#include "analysis/footprint/trace.h"

#include <math.h>

#include "analysis/footprint/footprint.h"

#define LOAD_PER_WAY 500.0
#define LARGEST_LOAD 4e6

/* After so many jumps back with no record's choice between, it is in a loop that never ran. */
enum { MOST_BLIND_LOOPS = 16 };

struct Trace {
	Branches *branches;
	GRand *random;
	GHashTable *bridges; /* From a block to what branches_bridge() gave. */
	Block *coming;
	Block *returns[DEEPEST_CALL];
	unsigned depth, blind_loops;
	double counted, drawn; /* The counts of all forks; the choices that were made. */
	guint resumed;	       /* In the branches' order, no fork before it has counts left. */
	const Fork *start;     /* Where it last resumed. */
	double load_left;      /* Ends the trace of a profile that does not fit the code. */
};

/* The time that a move takes to simulate: one, and one for each cache line. */
static double load_of(const Block *block)
{
	return block ? 1 + (double)block->size / CACHE_LINE : 1;
}

static double fork_load(const Fork *fork)
{
	double load = 0;
	for (guint i = 0; i < fork->ways->len; i++) {
		const Way *way = &g_array_index(fork->ways, Way, i);
		load += way->count * load_of(way->target);
	}
	return load;
}

double trace_affordable_share(const Branches *branches)
{
	double load = fork_load(&branches->entries), ways = branches->entries.ways->len;
	GHashTableIter forks;
	g_hash_table_iter_init(&forks, branches->forks);
	for (gpointer fork; g_hash_table_iter_next(&forks, NULL, &fork);) {
		load += fork_load(fork);
		ways += ((const Fork *)fork)->ways->len;
	}
	double affordable = fmin(LOAD_PER_WAY * ways, LARGEST_LOAD);
	return load > affordable ? affordable / load : 1;
}

/* Rounding and lost counts bring more visits than the quota, which must not cut each path short. */
static void set_quotas(Trace *trace, Fork *fork, double share)
{
	trace->counted += fork->count;
	fork->left = 0;
	for (guint i = 0; i < fork->ways->len; i++) {
		Way *way = &g_array_index(fork->ways, Way, i);
		way->left =
			share > 0 ? floor(way->count * share + g_rand_double(trace->random)) : 1;
		fork->left += way->left;
	}
	fork->spare = 3 * (sqrt(fork->left) + 1);
}

Trace *trace_new(Branches *branches, double share)
{
	Trace *trace = g_new0(Trace, 1);
	trace->branches = branches;
	trace->random = g_rand_new_with_seed(0);
	trace->bridges = g_hash_table_new(NULL, NULL);
	trace->load_left = 4 * LARGEST_LOAD + 32.0 * g_hash_table_size(branches->forks);
	set_quotas(trace, &branches->entries, share);
	for (guint i = 0; i < branches->order->len; i++)
		set_quotas(trace, branches->order->pdata[i], share);
	return trace;
}

void trace_free(Trace *trace)
{
	g_hash_table_unref(trace->bridges);
	g_rand_free(trace->random);
	g_free(trace);
}

double trace_share_done(const Trace *trace)
{
	return trace->drawn > 0 ? trace->drawn / trace->counted : 1;
}

/* NULL when the fork has had all its visits. */
static const Way *draw(Trace *trace, Fork *fork)
{
	bool has_quota = fork->left > 0;
	if (!has_quota && --fork->spare < 0)
		return NULL;

	Way *way = &g_array_index(fork->ways, Way, 0), *last = way + fork->ways->len - 1;
	double lot = way == last ? 0 : g_rand_double(trace->random);
	for (lot *= has_quota ? fork->left : fork->count; way < last; way++) {
		lot -= has_quota ? way->left : way->count;
		if (lot < 0)
			break;
	}
	trace->drawn++;
	way->left -= has_quota;
	fork->left -= has_quota;
	return way;
}

/* False when no count is left. */
static bool start_anew(Trace *trace, Move *move)
{
	Branches *branches = trace->branches;
	trace->blind_loops = 0;
	if (branches->entries.left > 0) {
		move->start = MOVE_ENTERS;
		trace->coming = draw(trace, &branches->entries)->target;
		return true;
	}
	for (; trace->resumed < branches->order->len; trace->resumed++) {
		trace->start = branches->order->pdata[trace->resumed];
		if (trace->start->left > 0) {
			move->start = MOVE_RESUMES;
			trace->coming = trace->start->transfer;
			return true;
		}
	}
	return false;
}

static Block *bridge(Trace *trace, Block *block)
{
	gpointer side;
	if (!g_hash_table_lookup_extended(trace->bridges, block, NULL, &side)) {
		side = branches_bridge(trace->branches, block);
		g_hash_table_insert(trace->bridges, block, side);
	}
	return side;
}

static Block *unless_looping(Trace *trace, const Block *from, Block *to)
{
	bool goes_back = to && to->address <= from->last && from->kind != INSTRUCTION_CALL;
	return goes_back && ++trace->blind_loops > MOST_BLIND_LOOPS ? NULL : to;
}

/* NULL for a return, and where the profile has nothing more to say of the function. */
static Block *choose_target(Trace *trace, Block *block, bool *is_taken)
{
	*is_taken = block->kind != INSTRUCTION_BRANCH && block->kind != INSTRUCTION_TRAP;
	if (block->kind >= INSTRUCTION_RETURN)
		return NULL;
	if (!block_forks(block))
		return unless_looping(trace, block,
				      block_after(trace->branches->code, block, true));

	Fork *fork = branches_fork(trace->branches, block);
	if (!fork && !block->is_indirect) {
		Block *side = unless_looping(trace, block, bridge(trace, block));
		*is_taken = side && side->address == block->target;
		return side;
	}

	/* A loop that was resumed ends where it began. */
	bool has_come_round = fork && fork == trace->start && fork->left <= 0 && !trace->depth;
	const Way *way = fork && !has_come_round ? draw(trace, fork) : NULL;
	if (!way)
		return NULL;
	trace->blind_loops = 0;
	*is_taken = way->is_taken;
	return way->target;
}

bool trace_next(Trace *trace, Move *move)
{
	move->start = MOVE_GOES_ON;
	if (trace->load_left < 0 || (!trace->coming && !start_anew(trace, move)))
		return false;

	Block *block = trace->coming;
	Block *target = choose_target(trace, block, &move->is_taken);
	trace->load_left -= load_of(block);
	if (block->kind == INSTRUCTION_CALL) {
		trace->returns[trace->depth++] = block_after(trace->branches->code, block, false);
		if (trace->depth == DEEPEST_CALL)
			target = NULL;
	}

	move->block = block;
	move->target = target;
	move->depth = trace->depth;
	trace->coming = !target && trace->depth ? trace->returns[--trace->depth] : target;
	return true;
}
