#include "analysis/prove/visits.h"

static const Visited *visited_at(const Walk *walk, Side side, uint64_t address)
{
	const GArray *all = walk->sides[side].visited;
	for (guint i = 0; i < all->len; i++) {
		const Visited *visited = &g_array_index(all, Visited, i);
		if (address - visited->routine.address < visited->routine.size)
			return visited;
	}
	return NULL;
}

guint8 *visits_of(Walk *walk, Side side, const Routine *routine)
{
	if (!routine || (routine != walk_routine(walk, side) && !routine->is_fragment))
		return NULL;
	const Visited *known = visited_at(walk, side, routine->address);
	if (known)
		return known->lengths;
	if (!routine->size || !image_bytes(walk_image(walk, side), routine->address, routine->size))
		return NULL;
	Visited visited = {{routine->address, routine->size}, g_malloc0(routine->size)};
	g_array_append_val(walk->sides[side].visited, visited);
	return visited.lengths;
}

bool visits_add(Walk *walk, Side side, const Instruction *instruction)
{
	const Routine *routine = image_routine_at(walk_image(walk, side), instruction->address);
	guint8 *lengths = visits_of(walk, side, routine);
	if (lengths)
		lengths[instruction->address - routine->address] = instruction->length;
	return lengths;
}

bool visits_have(const Walk *walk, Side side, uint64_t address)
{
	const Visited *visited = visited_at(walk, side, address);
	return visited && visited->lengths[address - visited->routine.address];
}

void visits_clear(Walk *walk)
{
	for (Side side = 0; side < SIDE_COUNT; side++) {
		GArray *all = walk->sides[side].visited;
		for (guint i = 0; i < all->len; i++)
			g_free(g_array_index(all, Visited, i).lengths);
		g_array_set_size(all, 0);
	}
}
