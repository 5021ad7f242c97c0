/*
 * Searches over lists of integers. They know a trial only by its verdict, and their answers depend
 * on the verdicts alone: not on how many trials run at once, nor, while adding an item never cures
 * a failure, on the guess.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef GArray Items; /* Of guint. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Items, g_array_unref)

Items *items_new(void);
Items *items_range(guint count);
void items_add(Items *items, guint item);
bool items_contain(const Items *items, guint item);

static inline guint items_at(const Items *items, guint index)
{
	return g_array_index(items, guint, index);
}

typedef enum {
	VERDICT_PASS,
	VERDICT_SAME, /* Fails the same way. Nothing else narrows a cause. */
	VERDICT_OTHER,
	VERDICT_UNJUDGED, /* Ends the search. */
} Verdict;

typedef struct {
	/* Judges the first Items of the batch. The rest are likely to be asked next. */
	Verdict (*judge)(void *context, const GPtrArray *batch);
	void *context;
	guint width;	    /* The largest batch worth proposing; 0 counts as 1. */
	const Items *guess; /* Items to check first, or NULL. */
	bool stopped;	    /* A trial could not be judged, so the answer may not be minimal. */
} Oracle;

bool search_fails(Oracle *oracle, const Items *items);

/* The shortest start of `failing` that still fails. Its last item is needed for that. */
Items *search_prefix(Oracle *oracle, const Items *failing);

/*
 * A subset of `failing` that fails, and stops failing that way without any one of its items.
 * Among several it prefers the one that ends first, so the likeliest items should come first.
 * Takes about k (log2 n + 1) trials for k items out of n.
 */
Items *search_minimize(Oracle *oracle, const Items *failing);

/*
 * A small subset of `failing` that fails, where many items may be needed. This is counter-based
 * delta debugging: each round tries to drop each slice, the last first, and the slices shrink.
 */
Items *search_reduce(Oracle *oracle, const Items *failing);

/* A search for the items to leave out. Earlier items are kept in preference to later ones. */
typedef struct {
	Items *kept; /* These pass together. The empty set must pass. */
	Items *rest; /* Not examined yet; the caller may add more at any time. */
	guint stride;
} Sieve;

void sieve_init(Sieve *sieve);
void sieve_clear(Sieve *sieve);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sieve, sieve_clear)

/*
 * Whether each of `parts` slices of the rest makes the kept ones fail, which shows at least that
 * many culprits without finding one. It mostly takes one trial when there are few.
 */
bool sieve_is_crowded(const Sieve *sieve, Oracle *oracle, guint parts);

/* Finds the next item that makes the kept ones fail. False when the rest passes with them. */
bool sieve_next(Sieve *sieve, Oracle *oracle, guint *culprit);
