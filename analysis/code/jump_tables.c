#include "analysis/code/jump_tables.h"

#include <string.h>

#include "analysis/code/references.h"
#include "analysis/code/slots.h"

enum { MOST_ENTRIES = 1 << 16, NEIGHBOURHOOD = 1024, MOST_NEIGHBOURS = 512 };

typedef struct {
	uint64_t address;
	bool is_own; /* The function names it, and not a neighbour. */
} Named;

typedef struct {
	JumpTable table;
	unsigned count;
	uint64_t cut; /* Where one of its own addresses ends it, though it could go on; or 0. */
} Counted;

/* What reading a routine of the input from start to end has shown. */
typedef struct {
	const Routine *routine;
	guint8 *starts; /* A flag for each byte. */
} Scanned;

struct JumpTables {
	const Pairing *pairing;
	const FunctionPair *function;
	CodeReader *reader;
	GArray *scanned, *named, *counted; /* NULL until a table is counted. */
};

JumpTables *jump_tables_new(const Pairing *pairing, const FunctionPair *function, CodeReader *input)
{
	return g_memdup2(&(JumpTables){pairing, function, .reader = input}, sizeof(JumpTables));
}

void jump_tables_free(JumpTables *tables)
{
	for (guint i = 0; tables->scanned && i < tables->scanned->len; i++)
		g_free(g_array_index(tables->scanned, Scanned, i).starts);
	g_clear_pointer(&tables->scanned, g_array_unref);
	g_clear_pointer(&tables->named, g_array_unref);
	g_clear_pointer(&tables->counted, g_array_unref);
	g_free(tables);
}

static unsigned entry_size(JumpTable table)
{
	return table.kind == ENTRY_ADDRESS ? WHOLE : 4;
}

static uint64_t read_entry(const Image *image, JumpTable table, unsigned index)
{
	uint64_t place = table.address + (uint64_t)index * entry_size(table), target = 0;
	if (table.kind == ENTRY_ADDRESS)
		return image_pointer_at(image, place, &target) ? target : 0;
	const uint8_t *bytes = image_bytes(image, place, entry_size(table));
	if (!bytes || table.kind == ENTRY_SHORT_ADDRESS)
		return bytes && image->is_fixed ? field_value(bytes, 4, false) : 0;
	return table.address + field_value(bytes, 4, true);
}

/* Its end counts: that is where a compiler points the cases that cannot happen. */
static bool is_in_function(const JumpTables *tables, Side side, uint64_t address)
{
	const Routine *own = tables->function->routines[side];
	if (address - own->address - 1 < own->size)
		return true;
	const Image *image = tables->pairing->images[side];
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

/* Most numbers lead into some fragment of a large output, if they are read as distances. */
static bool was_other_data(const JumpTables *tables, JumpTable table, const Region *now)
{
	const Image *input = tables->pairing->images[SIDE_INPUT];
	const Region *before = image_region_at(input, table.address);
	return table.kind == ENTRY_DISTANCE && before && before->size == now->size &&
	       !image_is_code(input, read_entry(input, table, 0));
}

bool jump_tables_find(const JumpTables *tables, Side side, uint64_t address, JumpTable *table)
{
	static const EntryKind kinds[] = {ENTRY_ADDRESS, ENTRY_DISTANCE, ENTRY_SHORT_ADDRESS};
	const Image *image = tables->pairing->images[side];
	const Region *region = address % 4 && !image_relocation_in(image, address, 1)
				       ? NULL
				       : image_region_at(image, address);
	if (!region || !region->bytes)
		return false;
	if (!region_is_constant(region)) {
		*table = (JumpTable){address, ENTRY_DISTANCE};
		return side == SIDE_INPUT && !region->is_code &&
		       image_relocation_of_role(image, address, RELOCATION_MINUEND) &&
		       is_in_function(tables, side, read_entry(image, *table, 0));
	}
	/* Elsewhere only -jt-footprint-reduction makes the last kind. */
	bool may_be_short = side == SIDE_OUTPUT || image->machine->has_short_tables;
	for (unsigned i = 0; i < G_N_ELEMENTS(kinds) - !may_be_short; i++) {
		*table = (JumpTable){address, kinds[i]};
		if (is_in_function(tables, side, read_entry(image, *table, 0)) &&
		    (side == SIDE_INPUT || !was_other_data(tables, *table, region)))
			return true;
	}
	return false;
}

/* `pages` has what each register was last set to, if that was the upper part of an address. */
static void note_named(JumpTables *tables, const Instruction *instruction, uint64_t *pages,
		       bool is_own)
{
	const Image *image = tables->pairing->images[SIDE_INPUT];
	uint64_t page = instruction->load.base < REGISTER_LIMIT ? pages[instruction->load.base] : 0;
	bool is_page = instruction->kind == INSTRUCTION_PAGE;
	uint64_t numbers[] = {page + (uint64_t)instruction->load.displacement,
			      is_page ? 0 : (uint64_t)instruction->immediate};
	for (unsigned i = 0; i < G_N_ELEMENTS(numbers); i++)
		if ((image->is_fixed || (!i && (instruction->load.is_relative || page))) &&
		    numbers[i] >= image->start && numbers[i] < image->end)
			g_array_append_vals(tables->named, &(Named){numbers[i], is_own}, 1);
	if (instruction->write_count && instruction->writes[0].reg < REGISTER_LIMIT)
		pages[instruction->writes[0].reg] = is_page ? (uint64_t)instruction->immediate : 0;
}

static const guint8 *scan(JumpTables *tables, const Routine *routine, bool is_own)
{
	const Image *image = tables->pairing->images[SIDE_INPUT];
	for (guint i = 0; i < tables->scanned->len; i++)
		if (g_array_index(tables->scanned, Scanned, i).routine == routine)
			return g_array_index(tables->scanned, Scanned, i).starts;
	uint64_t size = image_bytes(image, routine->address, routine->size) ? routine->size : 0;
	guint8 *starts = size ? g_malloc0(size) : NULL;
	g_array_append_vals(tables->scanned, &(Scanned){routine, starts}, 1);

	uint64_t pages[REGISTER_LIMIT] = {0};
	for (uint64_t at = 0; at < size;) {
		const Instruction *instruction =
			code_reader_at(tables->reader, routine->address + at);
		starts[at] = true;
		at += instruction ? instruction->length : 1;
		if (!instruction)
			continue;
		note_named(tables, instruction, pages, is_own);
		const Routine *other =
			is_own && instruction->kind != INSTRUCTION_CALL && instruction->target &&
					instruction->target - routine->address >= routine->size
				? image_routine_at(image, instruction->target)
				: NULL;
		if (other && other->family == routine->family)
			scan(tables, other, true);
	}
	return starts;
}

static void scan_own(JumpTables *tables)
{
	if (tables->scanned)
		return;
	tables->scanned = g_array_new(FALSE, FALSE, sizeof(Scanned));
	tables->named = g_array_new(FALSE, FALSE, sizeof(Named));
	tables->counted = g_array_new(FALSE, FALSE, sizeof(Counted));
	scan(tables, tables->function->routines[SIDE_INPUT], true);
}

/* False only if it names nothing after a table's start and within it. Far cheaper than a scan. */
static bool may_name_inside(const Image *image, const Routine *routine, Span table)
{
	enum { LONGEST_IMMEDIATE = 4 };
	const uint8_t *bytes = image_bytes(image, routine->address, routine->size);
	if (!bytes || !has_address_fields(image))
		return true;
	for (uint64_t at = 0; at + ADDRESS_FIELD <= routine->size; at++) {
		int32_t field = 0;
		memcpy(&field, bytes + at, sizeof field);
		uint64_t farthest = routine->address + at + ADDRESS_FIELD + LONGEST_IMMEDIATE +
				    (uint64_t)(int64_t)field;
		if (farthest - table.address < table.size + LONGEST_IMMEDIATE ||
		    (uint32_t)field - table.address < table.size)
			return true;
	}
	return false;
}

/* Read from our table, the entries of the next function's fall short by our table's size. */
static void scan_neighbours(JumpTables *tables, Span table)
{
	const Image *image = tables->pairing->images[SIDE_INPUT];
	uint64_t reach = NEIGHBOURHOOD + table.size;
	const Routine *own = tables->function->routines[SIDE_INPUT];
	const Routine *end = &g_array_index(image->routines, Routine, image->routines->len);
	for (const Routine *next = own + 1;
	     next < end && next->address - own->address < own->size + reach; next++)
		if (next->family == own->family || may_name_inside(image, next, table))
			scan(tables, next, next->family == own->family);
}

/* If another table starts at an entry, that entry may lead into a fragment next to ours, whose
 * function is far from ours. */
static void scan_fragments_neighbours(JumpTables *tables, JumpTable table, Span entries)
{
	const Image *image = tables->pairing->images[SIDE_INPUT];
	const Routine *own = tables->function->routines[SIDE_INPUT], *last = NULL;
	guint first = image_routine_index(image, own) + 1;
	for (uint64_t at = entry_size(table); at < entries.size; at += entry_size(table)) {
		const Routine *other = image_routine_at(
			image, read_entry(image, (JumpTable){table.address + at, table.kind}, 0));
		if (!other || !other->is_fragment || other->family == own->family || other == last)
			continue;
		last = other;
		for (guint i = first; i < MIN(first + MOST_NEIGHBOURS, image->routines->len); i++) {
			const Routine *next = &g_array_index(image->routines, Routine, i);
			if (next->family == other->family && may_name_inside(image, next, entries))
				scan(tables, next, false);
		}
	}
}

static bool is_never_taken(const JumpTables *tables, uint64_t target)
{
	const Routine *own = tables->function->routines[SIDE_INPUT];
	const Routine *routine = image_routine_at(tables->pairing->images[SIDE_INPUT], target);
	return !routine || (routine != own && routine->family != own->family);
}

static bool is_entry(JumpTables *tables, JumpTable table, unsigned index)
{
	const Image *image = tables->pairing->images[SIDE_INPUT];
	uint64_t target = read_entry(image, table, index);
	if (target == tables->function->routines[SIDE_INPUT]->address)
		return table.kind == ENTRY_ADDRESS;
	if (!is_in_function(tables, SIDE_INPUT, target))
		return false;
	if (is_never_taken(tables, target))
		return true;
	const Routine *routine = image_routine_at(image, target);
	const guint8 *starts = scan(tables, routine, true);
	return starts && starts[target - routine->address];
}

/* A table ends at the next thing that code names, or at what is no instruction of the function. */
static Counted count_entries(JumpTables *tables, JumpTable table)
{
	Named end = {UINT64_MAX, false};
	for (guint i = 0; i < tables->named->len; i++) {
		Named named = g_array_index(tables->named, Named, i);
		if (named.address > table.address && named.address < end.address)
			end = named;
	}

	Counted counted = {.table = table};
	for (; is_entry(tables, table, counted.count); counted.count++) {
		bool is_past =
			table.address + (counted.count + 1ULL) * entry_size(table) > end.address;
		if (is_past || counted.count == MOST_ENTRIES) {
			counted.cut = end.is_own || !is_past ? end.address : 0;
			break;
		}
	}
	return counted;
}

static const Counted *counted_at(const JumpTables *tables, uint64_t address)
{
	for (guint i = 0; i < tables->counted->len; i++)
		if (g_array_index(tables->counted, Counted, i).table.address == address)
			return &g_array_index(tables->counted, Counted, i);
	return NULL;
}

unsigned jump_tables_count(JumpTables *tables, JumpTable table)
{
	scan_own(tables);
	const Counted *known = counted_at(tables, table.address);
	if (known)
		return known->table.kind == table.kind ? known->count : 0;

	Counted counted = count_entries(tables, table);
	Span entries = {table.address, (uint64_t)counted.count * entry_size(table)};
	if (table.kind == ENTRY_DISTANCE) {
		scan_neighbours(tables, entries);
		scan_fragments_neighbours(tables, table, entries);
	}
	counted = count_entries(tables, table);
	g_array_append_val(tables->counted, counted);
	return counted.count;
}

uint64_t jump_tables_target(const JumpTables *tables, Side side, JumpTable table, unsigned index)
{
	uint64_t target = read_entry(tables->pairing->images[side], table, index);
	return side == SIDE_INPUT && is_never_taken(tables, target) ? 0 : target;
}

static bool is_named(const JumpTables *tables, uint64_t address)
{
	for (guint i = 0; i < tables->named->len; i++)
		if (g_array_index(tables->named, Named, i).address == address)
			return true;
	return false;
}

bool jump_tables_may_go_on(JumpTables *tables, JumpTable table, bool may_leave)
{
	enum { WIDEST_GAP = 4 };
	const Image *image = tables->pairing->images[SIDE_INPUT];
	unsigned count = jump_tables_count(tables, table);
	for (unsigned i = count; table.kind == ENTRY_ADDRESS && i <= count + WIDEST_GAP &&
				 !is_named(tables, table.address + (uint64_t)i * entry_size(table));
	     i++)
		if (is_entry(tables, table, i) ||
		    (may_leave && image_starts_routine(image, read_entry(image, table, i))))
			return true;
	return false;
}

bool jump_tables_are_cut_short(JumpTables *tables)
{
	for (guint i = 0; tables->counted && i < tables->counted->len; i++) {
		uint64_t cut = g_array_index(tables->counted, Counted, i).cut;
		if (cut && !counted_at(tables, cut))
			return true;
	}
	return false;
}

bool jump_tables_hold(JumpTables *tables, uint64_t place)
{
	scan_own(tables);
	JumpTable table;
	uint64_t start = 0;
	for (guint i = 0; i < tables->counted->len; i++) {
		const Counted *counted = &g_array_index(tables->counted, Counted, i);
		if (place - counted->table.address <
		    (uint64_t)counted->count * entry_size(counted->table))
			return true;
	}
	for (guint i = 0; i < tables->named->len; i++) {
		Named named = g_array_index(tables->named, Named, i);
		if (named.is_own && named.address <= place)
			start = MAX(start, named.address);
	}
	return jump_tables_find(tables, SIDE_INPUT, start, &table) &&
	       place - start < (uint64_t)count_entries(tables, table).count * entry_size(table);
}

static bool is_in_family_of(const Image *image, uint64_t jump, uint64_t address)
{
	const Routine *routine = image_routine_at(image, jump),
		      *other = image_routine_at(image, address);
	return routine && other && other->family == routine->family;
}

bool jump_leads_to_next_fragment(const Image *image, uint64_t jump, uint64_t target)
{
	const Routine *next = image_routine_at(image, target);
	return next && next->is_fragment && is_in_family_of(image, jump, target - 1) &&
	       !is_in_family_of(image, jump, target);
}

bool jump_leads_nowhere(const Image *image, uint64_t jump, uint64_t target)
{
	return is_in_family_of(image, jump, target - 1) && !image_routine_at(image, target) &&
	       !image_has_nameless_code(image, target);
}
