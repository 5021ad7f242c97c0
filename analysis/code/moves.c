#include "analysis/code/moves.h"

#include "analysis/code/references.h"
#include "analysis/code/slots.h"

static bool is_object(const ElfSymbol *entry)
{
	return GELF_ST_TYPE(entry->symbol.st_info) == STT_OBJECT && entry->symbol.st_size &&
	       entry->symbol.st_shndx != SHN_UNDEF;
}

static void free_queue(gpointer queue)
{
	g_queue_free(queue);
}

/* For each name of which an object lies where the input had nothing, all its objects in order. */
static GHashTable *displaced_objects(const Image *input, const Image *output)
{
	GHashTable *named = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_queue);
	for (guint i = 0; i < output->symbols->len; i++) {
		const ElfSymbol *entry = image_symbol(output, i);
		if (is_object(entry) && entry->symbol.st_value >= input->end &&
		    !image_is_code(output, entry->symbol.st_value))
			g_hash_table_insert(named, (char *)entry->name, g_queue_new());
	}
	for (guint i = 0; g_hash_table_size(named) && i < output->symbols->len; i++) {
		const ElfSymbol *entry = image_symbol(output, i);
		GQueue *queue = is_object(entry) ? g_hash_table_lookup(named, entry->name) : NULL;
		if (queue)
			g_queue_push_tail(queue, (ElfSymbol *)entry);
	}
	return named;
}

static GArray *read_moved_objects(const Image *input, const Image *output)
{
	GArray *objects = g_array_new(FALSE, FALSE, sizeof(MovedObject));
	g_autoptr(GHashTable) named = displaced_objects(input, output);
	for (guint i = 0; g_hash_table_size(named) && i < input->symbols->len; i++) {
		const ElfSymbol *entry = image_symbol(input, i);
		GQueue *queue = is_object(entry) ? g_hash_table_lookup(named, entry->name) : NULL;
		const ElfSymbol *partner = queue ? g_queue_pop_head(queue) : NULL;
		const Region *region = image_region_at(input, entry->symbol.st_value);
		if (!partner || partner->symbol.st_value == entry->symbol.st_value || !region ||
		    region->is_code || region_is_unwind_table(region))
			continue;
		uint64_t room = region->address + region->size - entry->symbol.st_value;
		MovedObject object = {entry->symbol.st_value, MIN(entry->symbol.st_size, room),
				      partner->symbol.st_value};
		g_array_append_val(objects, object);
	}
	sort_by_address(objects);

	guint kept = 0; /* Of aliases, one is enough. */
	for (guint i = 0; i < objects->len; i++) {
		MovedObject *all = (MovedObject *)objects->data;
		if (!kept || all[i].address - all[kept - 1].address >= all[kept - 1].size)
			all[kept++] = all[i];
	}
	return g_array_set_size(objects, kept);
}

static GArray *read_markers(const Pairing *pairing)
{
	static const char *const names[] = {"__hot_start", "__hot_end", "__hot_data_start",
					    "__hot_data_end"};
	Entry markers[G_N_ELEMENTS(names)] = {0};
	for (Side side = 0; side < SIDE_COUNT; side++) {
		const Image *image = pairing->images[side];
		for (guint i = 0; i < image->symbols->len; i++) {
			const ElfSymbol *entry = image_symbol(image, i);
			if (entry->name[0] != '_' || entry->name[1] != '_')
				continue;
			for (size_t j = 0; j < G_N_ELEMENTS(names); j++)
				if (g_str_equal(entry->name, names[j]))
					markers[j].addresses[side] = entry->symbol.st_value;
		}
	}
	return g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(Entry)), markers,
				   G_N_ELEMENTS(markers));
}

Moves *moves_new(const Pairing *pairing)
{
	Moves moves = {
		pairing,
		read_moved_objects(pairing->images[SIDE_INPUT], pairing->images[SIDE_OUTPUT]),
		read_markers(pairing),
		pairing->is_instrumented || pairing_has_flag(pairing, "hugify") ||
			pairing_has_flag(pairing, "instrument"),
	};
	return g_memdup2(&moves, sizeof moves);
}

void moves_free(Moves *moves)
{
	g_array_unref(moves->objects);
	g_array_unref(moves->markers);
	g_free(moves);
}

uint64_t moves_forward(const Moves *moves, uint64_t before)
{
	const MovedObject *object = span_holding(moves->objects, before);
	if (object)
		return object->new_address + (before - object->address);
	const Entry *entry = pairing_entry(moves->pairing, SIDE_INPUT, before);
	return entry ? entry->addresses[SIDE_OUTPUT] : before;
}

static bool is_part_of(const FunctionPair *function, const Routine *routine)
{
	const Routine *own = function->routines[SIDE_OUTPUT];
	return routine && own &&
	       (routine == own || ((routine->is_fragment || own->is_fragment) &&
				   (routine->family == own->family ||
				    routine->family == function->routines[SIDE_INPUT]->family)));
}

bool moves_is_in_new_self(const Moves *moves, const FunctionPair *function, uint64_t after)
{
	const Image *output = moves->pairing->images[SIDE_OUTPUT];
	return is_part_of(function, image_routine_at(output, after)) ||
	       is_part_of(function, image_routine_at(output, after - 1));
}

bool moves_is_in_runtime(const Moves *moves, uint64_t after)
{
	const Image *output = moves->pairing->images[SIDE_OUTPUT];
	const GElf_Phdr *segment = moves->has_runtime ? elf_segment_at(output->file, after) : NULL;
	const Routine *routine = image_routine_at(output, after);
	return segment && (segment->p_flags & PF_X) &&
	       after >= moves->pairing->images[SIDE_INPUT]->end &&
	       !(routine && pairing_entry(moves->pairing, SIDE_OUTPUT, routine->address));
}

static bool is_marker(const Moves *moves, uint64_t before, uint64_t after)
{
	for (guint i = 0; i < moves->markers->len; i++) {
		const Entry *marker = &g_array_index(moves->markers, Entry, i);
		if (after && marker->addresses[SIDE_INPUT] == before &&
		    marker->addresses[SIDE_OUTPUT] == after)
			return true;
	}
	return false;
}

/* The end of a thing may be the start of the next, and goes with either. */
static bool follows_as_end(const Moves *moves, uint64_t before, uint64_t after)
{
	const MovedObject *object = span_holding(moves->objects, before - 1);
	if (object)
		return after == object->new_address + (before - object->address);
	const FunctionPair *function = pairing_function_at(moves->pairing, SIDE_INPUT, before - 1);
	if (!function || !function->is_rewritten)
		return false;
	const Routine *old = function->routines[SIDE_INPUT];
	return before == old->address + old->size &&
	       is_part_of(function,
			  image_routine_at(moves->pairing->images[SIDE_OUTPUT], after - 1));
}

/* BOLT removes a linker's veneer, and its symbol with it. */
static bool bypasses_veneer(const Moves *moves, uint64_t before, uint64_t after)
{
	const Image *input = moves->pairing->images[SIDE_INPUT];
	if (!input->machine || !image_is_code(input, before) ||
	    pairing_entry(moves->pairing, SIDE_INPUT, before))
		return false;
	Lead lead = lead_at(input, before);
	return lead.is_plain && lead.destination.kind == HELD_NUMBER &&
	       moves_forward(moves, lead.destination.value) == after;
}

Fate moves_judge(const Moves *moves, uint64_t before, uint64_t after)
{
	const Pairing *pairing = moves->pairing;
	const FunctionPair *function = pairing_function_at(pairing, SIDE_INPUT, before);
	if (before == after && !moves->objects->len && !(function && function->is_rewritten))
		return FATE_RIGHT;

	bool is_inside =
		function && function->is_rewritten && !pairing_entry(pairing, SIDE_INPUT, before);
	if (is_inside ? moves_is_in_new_self(moves, function, after)
		      : moves_forward(moves, before) == after)
		return FATE_RIGHT;
	if (before == after)
		return FATE_STALE;

	/* Without its symbol, a function may be wherever no other is. */
	bool is_untraced = function && !function->routines[SIDE_OUTPUT] &&
			   image_is_code(pairing->images[SIDE_OUTPUT], after) &&
			   !pairing_entry(pairing, SIDE_OUTPUT, after) &&
			   !image_routine_at(pairing->images[SIDE_OUTPUT], after);
	return is_untraced || is_marker(moves, before, after) ||
			       follows_as_end(moves, before, after) ||
			       bypasses_veneer(moves, before, after)
		       ? FATE_RIGHT
		       : FATE_WRONG;
}
