/* Jump tables, known by what they hold: addresses in the function, whole or from the table. */
#include <string.h>

#include "analysis/prove/walk.h"

enum { MOST_ENTRIES = 1 << 16, NEIGHBOURHOOD = 1024 };

/* What reading the input's functions from start to end has shown. */
struct Tables {
	GPtrArray *scanned;	/* Routines. */
	GHashTable *boundaries; /* Of instructions. */
	GArray *named;		/* Addresses of data. */
	GHashTable *counts;	/* Of each table that a jump has gone through. */
};

Tables *tables_new(void)
{
	Tables tables = {g_ptr_array_new(), g_hash_table_new(NULL, NULL),
			 g_array_new(FALSE, FALSE, sizeof(uint64_t)), g_hash_table_new(NULL, NULL)};
	return g_memdup2(&tables, sizeof tables);
}

void tables_free(Tables *tables)
{
	g_ptr_array_unref(tables->scanned);
	g_hash_table_unref(tables->boundaries);
	g_array_unref(tables->named);
	g_hash_table_unref(tables->counts);
	g_free(tables);
}

static uint64_t read_entry(const Image *image, uint64_t table, unsigned entry_size, unsigned index)
{
	uint64_t place = table + (uint64_t)index * entry_size, target = 0;
	int32_t distance = 0;
	if (entry_size == sizeof target)
		return image_pointer_at(image, place, &target) ? target : 0;
	const uint8_t *bytes = image_bytes(image, place, sizeof distance);
	if (bytes)
		memcpy(&distance, bytes, sizeof distance);
	return bytes ? table + (uint64_t)(int64_t)distance : 0;
}

/* Its end counts: that is where a compiler points the cases that cannot happen. */
static bool is_in_function(const Walk *walk, Side side, uint64_t address)
{
	const Routine *own = walk->function->routines[side];
	if (address - own->address - 1 < own->size)
		return true;
	const Image *image = walk_image(walk, side);
	if (address < image->start || address > image->end)
		return false;
	for (unsigned back = 0; back < 2; back++) {
		const Routine *other = image_routine_at(image, address - back);
		if (other && other != own && (other->is_fragment || own->is_fragment) &&
		    (other->family == own->family || side == SIDE_OUTPUT))
			return true;
	}
	return false;
}

static unsigned entry_size_at(const Walk *walk, Side side, uint64_t address)
{
	for (unsigned size = sizeof(uint64_t); size >= sizeof(int32_t); size /= 2)
		if (address % sizeof(int32_t) == 0 &&
		    is_in_function(walk, side,
				   read_entry(walk_image(walk, side), address, size, 0)))
			return size;
	return 0;
}

bool tables_has_one_at(const Walk *walk, uint64_t address)
{
	return entry_size_at(walk, SIDE_INPUT, address) ||
	       entry_size_at(walk, SIDE_OUTPUT, address);
}

static void scan(Walk *walk, const Routine *routine, bool follows_fragments)
{
	Tables *tables = walk->tables;
	const Image *image = walk_image(walk, SIDE_INPUT);
	if (!routine || g_ptr_array_find(tables->scanned, routine, NULL))
		return;
	g_ptr_array_add(tables->scanned, (gpointer)routine);

	for (uint64_t at = routine->address;
	     at - routine->address < routine->size && walk->work_left-- > 0;) {
		const Instruction *instruction = code_reader_at(walk->readers[SIDE_INPUT], at);
		g_hash_table_add(tables->boundaries, GSIZE_TO_POINTER(at));
		at = instruction ? instruction_end(instruction) : at + 1;
		if (!instruction)
			continue;
		uint64_t numbers[] = {(uint64_t)instruction->load.displacement,
				      (uint64_t)instruction->immediate};
		for (unsigned i = 0; i < G_N_ELEMENTS(numbers); i++)
			if ((image->is_fixed || (!i && instruction->load.is_relative)) &&
			    numbers[i] >= image->start && numbers[i] < image->end)
				g_array_append_val(tables->named, numbers[i]);
		if (follows_fragments && instruction->kind != INSTRUCTION_CALL &&
		    instruction->target &&
		    instruction->target - routine->address >= routine->size &&
		    is_in_function(walk, SIDE_INPUT, instruction->target))
			scan(walk, image_routine_at(image, instruction->target), true);
	}
}

/* Read from our table, the entries of the next function's fall short by our table's size. */
static void scan_neighbours(Walk *walk, const Routine *routine, uint64_t reach)
{
	const GArray *all = walk_image(walk, SIDE_INPUT)->routines;
	const Routine *end = &g_array_index(all, Routine, all->len);
	for (const Routine *next = routine + 1;
	     next < end && next->address - routine->address < routine->size + reach; next++)
		scan(walk, next, false);
}

static bool is_never_taken(const Walk *walk, uint64_t target)
{
	const Routine *own = walk->function->routines[SIDE_INPUT];
	const Routine *routine = image_routine_at(walk_image(walk, SIDE_INPUT), target);
	return !routine || (routine != own && routine->family != own->family);
}

/* A table ends at the next thing that code names, or at what is no instruction of the function. */
static unsigned count_entries(Walk *walk, const TablePair *table)
{
	const Image *image = walk_image(walk, SIDE_INPUT);
	uint64_t address = table->addresses[SIDE_INPUT], end = UINT64_MAX;
	for (guint i = 0; i < walk->tables->named->len; i++)
		if (g_array_index(walk->tables->named, uint64_t, i) > address)
			end = MIN(end, g_array_index(walk->tables->named, uint64_t, i));

	unsigned count = 0;
	for (; count < MOST_ENTRIES && address + (count + 1ULL) * table->entry_size <= end;
	     count++) {
		uint64_t target = read_entry(image, address, table->entry_size, count);
		if (!is_in_function(walk, SIDE_INPUT, target) &&
		    (target != walk->function->routines[SIDE_INPUT]->address ||
		     table->entry_size < WHOLE))
			break;
		if (is_never_taken(walk, target))
			continue;
		scan(walk, image_routine_at(image, target), true);
		if (!g_hash_table_contains(walk->tables->boundaries, GSIZE_TO_POINTER(target)))
			break;
	}
	return count;
}

TablePair tables_pair(Walk *walk, uint64_t jump, uint64_t input, uint64_t output)
{
	TablePair table = {{input, output}, entry_size_at(walk, SIDE_INPUT, input), 0};
	gpointer count = NULL;
	if (!table.entry_size ||
	    g_hash_table_lookup_extended(walk->tables->counts, GSIZE_TO_POINTER(input), NULL,
					 &count)) {
		table.count = GPOINTER_TO_UINT(count);
		return table;
	}

	const Routine *own = walk->function->routines[SIDE_INPUT];
	scan(walk, own, true);
	scan(walk, image_routine_at(walk_image(walk, SIDE_INPUT), jump), true);
	table.count = count_entries(walk, &table);
	if (table.entry_size < WHOLE) {
		scan_neighbours(walk, own,
				NEIGHBOURHOOD + (uint64_t)table.count * table.entry_size);
		table.count = count_entries(walk, &table);
	}
	g_hash_table_insert(walk->tables->counts, GSIZE_TO_POINTER(input),
			    GUINT_TO_POINTER(table.count));
	return table;
}

uint64_t tables_target(const Walk *walk, const TablePair *table, Side side, unsigned index)
{
	uint64_t target = read_entry(walk_image(walk, side), table->addresses[side],
				     table->entry_size, index);
	return side == SIDE_INPUT && is_never_taken(walk, target) ? 0 : target;
}

GArray *tables_unused(Walk *walk)
{
	GArray *unused = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	scan(walk, walk->function->routines[SIDE_INPUT], true);
	for (guint i = 0; i < walk->tables->named->len; i++) {
		uint64_t address = g_array_index(walk->tables->named, uint64_t, i);
		if (!g_hash_table_contains(walk->tables->counts, GSIZE_TO_POINTER(address)) &&
		    entry_size_at(walk, SIDE_INPUT, address))
			g_array_append_val(unused, address);
	}
	return unused;
}
