/* How many trials the searches take on formulas, against the least that any search could. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>

#include "search/search.h"

enum { ROUNDS = 20, MOST_CULPRITS = 5 };

typedef struct {
	guint8 *is_culprit;
	guint needed; /* It fails with this many of the culprits. */
	GHashTable *asked;
} Formula;

static Verdict judge(void *context, const GPtrArray *batch)
{
	Formula *formula = context;
	const Items *items = batch->pdata[0];
	guint present = 0;
	guint64 identity = 0;
	for (guint i = 0; i < items->len; i++) {
		guint64 mixed = (items_at(items, i) + 1) * UINT64_C(0x9e3779b97f4a7c15);
		identity += (mixed ^ mixed >> 29) * UINT64_C(0xbf58476d1ce4e5b9);
		present += formula->is_culprit[items_at(items, i)];
	}
	/* A set that is asked about twice is run once, as in the lab. */
	g_hash_table_add(formula->asked, g_memdup2(&identity, sizeof identity));
	return present >= formula->needed ? VERDICT_SAME : VERDICT_PASS;
}

static guint find_all(Oracle *oracle, Items *all, bool together)
{
	g_autoptr(Items) cause = together ? search_minimize(oracle, all) : items_new();
	g_auto(Sieve) sieve;
	sieve_init(&sieve);
	g_array_append_vals(sieve.rest, all->data, all->len);
	for (guint culprit; !together && sieve_next(&sieve, oracle, &culprit);)
		items_add(cause, culprit);
	return cause->len;
}

static double mean_trials(guint count, guint culprits, bool together)
{
	double total = 0;
	g_autoptr(Items) all = items_range(count);
	g_autoptr(GRand) random = g_rand_new_with_seed(count + culprits);
	for (int round = 0; round < ROUNDS; round++) {
		g_autofree guint8 *is_culprit = g_malloc0(count);
		g_autoptr(GHashTable) asked =
			g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
		for (guint placed = 0; placed < culprits;) {
			guint8 *place = &is_culprit[g_rand_int_range(random, 0, (gint32)count)];
			placed += !*place;
			*place = 1;
		}
		Formula formula = {is_culprit, together ? culprits : 1, asked};
		Oracle oracle = {.judge = judge, .context = &formula};
		guint found = find_all(&oracle, all, together);
		g_assert(found == culprits);
		total += g_hash_table_size(asked);
	}
	return total / ROUNDS;
}

int main(void)
{
	const guint counts[] = {15, 100, 1000, 10000, 100000};
	printf("\nMean trials to find culprits that fail together / each alone (log2 of the "
	       "answers)\n\n"
	       "| Items | 1 culprit | 2 | 3 | 4 | 5 |\n|--:|--:|--:|--:|--:|--:|\n");
	for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
		double bits = 0;
		printf("| %u |", counts[i]);
		for (guint culprits = 1; culprits <= MOST_CULPRITS; culprits++) {
			bits += log2((double)(counts[i] - culprits + 1) / culprits);
			printf(" %.0f / %.0f (%.0f) |", mean_trials(counts[i], culprits, true),
			       mean_trials(counts[i], culprits, false), bits);
		}
		printf("\n");
	}
	return 0;
}
