/*
 * At each fork a way is drawn from those with counts left, and calls return to their callers. When
 * the stack is empty the tour enters anew; at last it resumes wherever counts are left, callers
 * first.
 */
#include "analysis/code/tour.h"

#include <math.h>

#include "analysis/code/footprint.h"

#define LOAD_PER_WAY 500.0
#define LARGEST_LOAD 4e6

/* After so many jumps back with no record's choice between, it is in a loop that never ran. */
enum { MOST_BLIND_LOOPS = 16 };

struct Tour {
	Branches *branches;
	GRand *random;
	GHashTable *bridges; /* From a stretch to what branches_bridge() gave. */
	Stretch *coming;
	Stretch *returns[DEEPEST_CALL];
	unsigned depth, blind_loops;
	double counted, drawn; /* The counts of all forks; the choices that were made. */
	guint resumed;	       /* In the branches' order, no fork before it has counts left. */
	const Fork *start;     /* Where it last resumed. */
	double load_left;      /* Ends the tour of a profile that does not fit the code. */
};

/* The time that a move takes to simulate: one, and one for each cache line. */
static double load_of(const Stretch *stretch)
{
	return stretch ? 1 + (double)stretch->size / CACHE_LINE : 1;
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

double tour_affordable_share(const Branches *branches)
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
static void set_quotas(Tour *tour, Fork *fork, double share)
{
	tour->counted += fork->count;
	fork->left = 0;
	for (guint i = 0; i < fork->ways->len; i++) {
		Way *way = &g_array_index(fork->ways, Way, i);
		way->left = share > 0 ? floor(way->count * share + g_rand_double(tour->random)) : 1;
		fork->left += way->left;
	}
	fork->spare = 3 * (sqrt(fork->left) + 1);
}

Tour *tour_new(Branches *branches, double share)
{
	Tour *tour = g_new0(Tour, 1);
	tour->branches = branches;
	tour->random = g_rand_new_with_seed(0);
	tour->bridges = g_hash_table_new(NULL, NULL);
	tour->load_left = 4 * LARGEST_LOAD + 32.0 * g_hash_table_size(branches->forks);
	set_quotas(tour, &branches->entries, share);
	for (guint i = 0; i < branches->order->len; i++)
		set_quotas(tour, branches->order->pdata[i], share);
	return tour;
}

void tour_free(Tour *tour)
{
	g_hash_table_unref(tour->bridges);
	g_rand_free(tour->random);
	g_free(tour);
}

double tour_share_done(const Tour *tour)
{
	return tour->drawn > 0 ? tour->drawn / tour->counted : 1;
}

/* NULL when the fork has had all its visits. */
static const Way *draw(Tour *tour, Fork *fork)
{
	bool has_quota = fork->left > 0;
	if (!has_quota && --fork->spare < 0)
		return NULL;

	Way *way = &g_array_index(fork->ways, Way, 0), *last = way + fork->ways->len - 1;
	double lot = way == last ? 0 : g_rand_double(tour->random);
	for (lot *= has_quota ? fork->left : fork->count; way < last; way++) {
		lot -= has_quota ? way->left : way->count;
		if (lot < 0)
			break;
	}
	tour->drawn++;
	way->left -= has_quota;
	fork->left -= has_quota;
	return way;
}

/* False when no count is left. */
static bool start_anew(Tour *tour, Move *move)
{
	Branches *branches = tour->branches;
	tour->blind_loops = 0;
	if (branches->entries.left > 0) {
		move->start = MOVE_ENTERS;
		tour->coming = draw(tour, &branches->entries)->target;
		return true;
	}
	for (; tour->resumed < branches->order->len; tour->resumed++) {
		tour->start = branches->order->pdata[tour->resumed];
		if (tour->start->left > 0) {
			move->start = MOVE_RESUMES;
			tour->coming = tour->start->transfer;
			return true;
		}
	}
	return false;
}

static Stretch *bridge(Tour *tour, Stretch *stretch)
{
	gpointer side;
	if (!g_hash_table_lookup_extended(tour->bridges, stretch, NULL, &side)) {
		side = branches_bridge(tour->branches, stretch);
		g_hash_table_insert(tour->bridges, stretch, side);
	}
	return side;
}

static Stretch *unless_looping(Tour *tour, const Stretch *from, Stretch *to)
{
	bool goes_back = to && to->address <= from->last && from->kind != INSTRUCTION_CALL;
	return goes_back && ++tour->blind_loops > MOST_BLIND_LOOPS ? NULL : to;
}

/* NULL for a return, and where the profile has nothing more to say of the function. */
static Stretch *choose_target(Tour *tour, Stretch *stretch, bool *is_taken)
{
	*is_taken = stretch->kind != INSTRUCTION_BRANCH && stretch->kind != INSTRUCTION_TRAP;
	if (stretch->kind >= INSTRUCTION_RETURN)
		return NULL;
	if (!stretch_forks(stretch))
		return unless_looping(tour, stretch,
				      stretch_after(tour->branches->code, stretch, true));

	Fork *fork = branches_fork(tour->branches, stretch);
	if (!fork && !stretch->is_indirect) {
		Stretch *side = unless_looping(tour, stretch, bridge(tour, stretch));
		*is_taken = side && side->address == stretch->target;
		return side;
	}

	/* A loop that was resumed ends where it began. */
	bool has_come_round = fork && fork == tour->start && fork->left <= 0 && !tour->depth;
	const Way *way = fork && !has_come_round ? draw(tour, fork) : NULL;
	if (!way)
		return NULL;
	tour->blind_loops = 0;
	*is_taken = way->is_taken;
	return way->target;
}

bool tour_next(Tour *tour, Move *move)
{
	move->start = MOVE_GOES_ON;
	if (tour->load_left < 0 || (!tour->coming && !start_anew(tour, move)))
		return false;

	Stretch *stretch = tour->coming;
	Stretch *target = choose_target(tour, stretch, &move->is_taken);
	tour->load_left -= load_of(stretch);
	if (stretch->kind == INSTRUCTION_CALL) {
		tour->returns[tour->depth++] = stretch_after(tour->branches->code, stretch, false);
		if (tour->depth == DEEPEST_CALL)
			target = NULL;
	}

	move->stretch = stretch;
	move->target = target;
	move->depth = tour->depth;
	tour->coming = !target && tour->depth ? tour->returns[--tour->depth] : target;
	return true;
}
