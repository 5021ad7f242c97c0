/* A profile's branch records, by the instruction of the input that they leave. */
#pragma once

#include "analysis/footprint/blocks.h"

typedef struct {
	Block *target; /* NULL outside the file. */
	double count;
	bool is_taken;
	double left; /* Of a trace's quota. */
} Way;

typedef struct Fork {
	Block *transfer; /* The one instruction. */
	GArray *ways;	 /* The most frequent first. */
	guint merged;	 /* How many there were when repeats were last merged. */
	double count;
	double left, spare; /* The sum of its ways' quotas, and the visits allowed beyond that. */
} Fork;

typedef struct {
	Blocks *code;
	GHashTable *forks; /* By the instruction's address; also of direct jumps and calls. */
	Fork entries;	   /* Calls from code that has no profile. */
	GPtrArray *order;  /* The forks that have a choice: by function, callers first. */
} Branches;

/* The image must have a machine. */
Branches *branches_new(const Image *image);
void branches_free(Branches *branches);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Branches, branches_free)

/* An end that is outside the file is 0. */
void branches_add(Branches *branches, uint64_t from, uint64_t to, uint64_t count);

/* Once, after all records. Their order then makes no difference. */
void branches_finish(Branches *branches);

/* NULL when no record leaves the block. */
static inline Fork *branches_fork(const Branches *branches, Block *block)
{
	if (!block->fork)
		block->fork = g_hash_table_lookup(branches->forks, &block->last);
	return block->fork;
}

/*
 * For a branch without records, which a profile has where BOLT lost a count or took no sample: the
 * side on which its function's records go on soonest. NULL when they do not.
 */
Block *branches_bridge(const Branches *branches, Block *block);
