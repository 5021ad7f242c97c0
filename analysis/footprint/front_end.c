#include "analysis/footprint/front_end.h"

#include <stdbool.h>

enum { PAGE = 4096 };

FrontEnd *front_end_new(void)
{
	FrontEnd *front_end = g_new0(FrontEnd, 1);
	front_end->lines = g_hash_table_new(NULL, NULL);
	front_end->pages = g_hash_table_new(NULL, NULL);
	return front_end;
}

void front_end_free(FrontEnd *front_end)
{
	g_hash_table_unref(front_end->lines);
	g_hash_table_unref(front_end->pages);
	g_free(front_end);
}

/* Moves the entry to the front. Returns whether it was not held. */
static bool misses(uint64_t *held, unsigned capacity, uint64_t number)
{
	uint64_t tag = number + 1; /* 0 is an empty place. */
	uint64_t moved = tag;
	for (unsigned i = 0; i < capacity; i++) {
		uint64_t found = held[i];
		held[i] = moved;
		if (found == tag)
			return false;
		moved = found;
	}
	return true;
}

void front_end_fetch(FrontEnd *front_end, uint64_t address, uint64_t size, unsigned instructions)
{
	Footprint *counts = &front_end->counts;
	counts->instructions += instructions;
	for (uint64_t line = address / CACHE_LINE;
	     size && line <= (address + size - 1) / CACHE_LINE; line++) {
		uint64_t page = line / (PAGE / CACHE_LINE);
		if (misses(front_end->sets[line % G_N_ELEMENTS(front_end->sets)], CACHE_WAYS,
			   line)) {
			counts->line_misses++;
			counts->lines += g_hash_table_add(front_end->lines, GSIZE_TO_POINTER(line));
		}
		if (misses(front_end->tlb, CACHED_PAGES, page)) {
			counts->page_misses++;
			counts->pages += g_hash_table_add(front_end->pages, GSIZE_TO_POINTER(page));
		}
	}
}
