/* Ranges, locations, entry points and call sites describe the instructions that they did. */
#include "analysis/debug/indexes.h"
#include "analysis/dwarf/locations.h"
#include "analysis/dwarf/split.h"
#include "analysis/verify/debug_comparison.h"
#include "support/hash.h"
#include "support/threads.h"

/* One side of a unit. The input's addresses are translated before they are summed. */
typedef struct {
	const Translator *translator;
	Side side;
	UnitView view;
	GArray *spans;
	uint64_t sum; /* Of the expression that is being read. */
} Reader;

typedef enum { SUM_RANGES, SUM_LOCATIONS, SUM_POINTS, SUM_COUNT } Sum;

static uint64_t digest_range(const Reader *reader, Span range)
{
	const AddressMap *map = reader->translator->map;
	if (!image_is_code(reader->translator->moves->pairing->images[reader->side], range.address))
		return 0;
	if (reader->side == SIDE_OUTPUT)
		return address_map_digest(map, range);
	uint64_t sum = 0;
	address_map_range(map, range, reader->spans);
	for (guint i = 0; i < reader->spans->len; i++)
		sum += address_map_digest(map, g_array_index(reader->spans, Span, i));
	return sum;
}

static void add_address(Reader *reader, uint64_t address)
{
	reader->sum += reader->side == SIDE_INPUT ? translate_address(reader->translator, address)
						  : address;
}

static void add_operand(const uint8_t *operand, void *reader)
{
	add_address(reader, dwarf_fixed(&(DwarfCursor){operand, operand + sizeof(uint64_t), false},
					sizeof(uint64_t)));
}

/* By its first operation and its addresses, since a writer may respell the rest. */
static uint64_t digest_expression(Reader *reader, DwarfCursor expression)
{
	DwarfCursor rest = expression;
	uint64_t first = dwarf_fixed(&rest, 1);
	bool is_indexed = first == DW_OP_addrx || first == DW_OP_GNU_addr_index;
	reader->sum = is_indexed ? DW_OP_addr : first;
	if (is_indexed)
		add_address(reader, dwarf_indexed_address(&reader->view, dwarf_uleb(&rest)));
	if (dwarf_left(&expression) > sizeof(uint64_t))
		dwarf_visit_addresses(expression, reader->view.unit->format, add_operand, reader);
	return hash_pair(reader->sum, 0) | 1;
}

static uint64_t digest_list(Reader *reader, const StoredValue *stored)
{
	DwarfList list = dwarf_list(&reader->view, stored);
	uint64_t sum = 0;
	for (ListEntry entry; dwarf_list_next(&list, &entry);)
		sum += digest_range(reader, entry.range) *
		       (list.has_expressions ? digest_expression(reader, entry.expression) : 1);
	return sum + list.cursor.has_failed;
}

/* What BOLT has added around an instruction may count as its start or its end. */
static uint64_t digest_point(const Reader *reader, const DwarfEntry *entry,
			     const StoredValue *stored)
{
	uint64_t address =
		reader->side == SIDE_INPUT
			? translate_point(reader->translator, &reader->view, entry, stored)
			: dwarf_address(&reader->view, stored);
	return address_map_digest(reader->translator->map, (Span){0, address});
}

static void sum_entry(Reader *reader, const DwarfEntry *entry, uint64_t sums[SUM_COUNT])
{
	const DwarfUnit *unit = reader->view.unit;
	if (entry->low && entry->high)
		sums[SUM_RANGES] += digest_range(reader, dwarf_bounds(&reader->view, entry));
	for (const StoredValue *stored = entry->values;
	     stored < entry->values + entry->abbreviation->count; stored++) {
		bool is_bound = (stored == entry->low && (entry->high || entry->ranges ||
							  entry->start == unit->entries.at)) ||
				stored == entry->high;
		if (stored == entry->ranges)
			sums[SUM_RANGES] += digest_list(reader, stored);
		else if (dwarf_is_location_list(unit, stored))
			sums[SUM_LOCATIONS] += digest_list(reader, stored);
		else if (dwarf_is_expression(stored))
			sums[SUM_LOCATIONS] += digest_expression(
				reader,
				(DwarfCursor){stored->value.bytes,
					      stored->value.bytes + stored->value.number, false});
		else if (dwarf_is_address(stored) && !is_bound)
			sums[SUM_POINTS] += digest_point(reader, entry, stored);
	}
}

/* What is wrong with the first entry that differs, or NULL. */
static char *compare_entries(Reader readers[SIDE_COUNT])
{
	static const char *const subjects[SUM_COUNT] = {"ranges", "locations",
							"entry point or call site"};
	const DwarfUnit *units[] = {readers[SIDE_INPUT].view.unit, readers[SIDE_OUTPUT].view.unit};
	DwarfCursor cursors[] = {units[SIDE_INPUT]->entries, units[SIDE_OUTPUT]->entries};
	DwarfEntry entries[SIDE_COUNT];
	while (dwarf_next_entry(units[SIDE_INPUT], &cursors[SIDE_INPUT], &entries[SIDE_INPUT])) {
		uint64_t offset = units[SIDE_INPUT]->offset +
				  (uint64_t)(entries[SIDE_INPUT].start - units[SIDE_INPUT]->start);
		if (!dwarf_next_entry(units[SIDE_OUTPUT], &cursors[SIDE_OUTPUT],
				      &entries[SIDE_OUTPUT]))
			return g_strdup_printf("the entry at 0x%" G_GINT64_MODIFIER "x is lost",
					       offset);
		uint64_t sums[SIDE_COUNT][SUM_COUNT] = {0};
		for (Side side = 0; side < SIDE_COUNT; side++)
			sum_entry(&readers[side], &entries[side], sums[side]);
		for (Sum sum = 0; sum < SUM_COUNT; sum++)
			if (sums[SIDE_INPUT][sum] != sums[SIDE_OUTPUT][sum])
				return g_strdup_printf(
					"the %s of the entry at 0x%" G_GINT64_MODIFIER "x",
					subjects[sum], offset);
	}
	return NULL;
}

static char *compare_split_units(Reader readers[SIDE_COUNT])
{
	g_autoptr(SplitFile) before = split_file_open(readers[SIDE_INPUT].view.unit);
	g_autoptr(SplitFile) after =
		before ? split_file_open(readers[SIDE_OUTPUT].view.unit) : NULL;
	if (!after)
		return before ? g_strdup("all, for its .dwo file cannot be read") : NULL;
	readers[SIDE_INPUT].view =
		unit_view_of_split(before->sections, before->unit, &readers[SIDE_INPUT].view);
	readers[SIDE_OUTPUT].view =
		unit_view_of_split(after->sections, after->unit, &readers[SIDE_OUTPUT].view);
	return compare_entries(readers);
}

typedef struct {
	const DebugComparison *debug;
	const Translator *translator;
	const GArray *pairs;
	gint next, first_wrong; /* Indexes of pairs. */
	char **problems;
} Queue;

static gpointer work(gpointer data)
{
	Queue *queue = data;
	g_autoptr(GArray) spans = g_array_new(FALSE, FALSE, sizeof(Span));
	for (gint index;
	     (index = g_atomic_int_add(&queue->next, 1)) < g_atomic_int_get(&queue->first_wrong);) {
		Reader readers[SIDE_COUNT];
		for (Side side = 0; side < SIDE_COUNT; side++)
			readers[side] =
				(Reader){queue->translator, side,
					 unit_view(queue->debug->audits[side]->units->sections,
						   g_array_index(queue->pairs, UnitPair, index)
							   .digests[side]
							   ->unit),
					 .spans = spans};
		char *problem = compare_entries(readers);
		queue->problems[index] = problem || !readers[SIDE_INPUT].view.unit->split_name
						 ? problem
						 : compare_split_units(readers);
		if (queue->problems[index])
			g_atomic_int_set(&queue->first_wrong, index);
	}
	return NULL;
}

static bool compare_units(const DebugComparison *debug, const Translator *translator)
{
	g_autoptr(GArray) pairs = pair_units(debug);
	g_autofree char **problems = g_new0(char *, pairs->len + 1);
	Queue queue = {debug, translator, pairs, 0, (gint)pairs->len, problems};
	threads_run(debug->comparison->request->threads, work, &queue);
	bool is_right = true;
	for (guint i = 0; i < pairs->len; i++) {
		g_autofree char *problem = problems[i];
		const DwarfUnit *unit = g_array_index(pairs, UnitPair, i).digests[SIDE_INPUT]->unit;
		if (problem && is_right)
			comparison_report(debug->comparison, DEFECT_DEBUG_RANGES, LEVEL_WARNING,
					  "the debug info describes other code than it did, first "
					  "in %.255s: %s",
					  unit->split_name ? unit->split_name : unit->name,
					  problem);
		is_right &= !problem;
	}
	return is_right;
}

static uint64_t digest_index(const DebugComparison *debug, const Translator *translator, Side side,
			     DebugSection section)
{
	g_autoptr(GArray) ranges = index_read(debug->audits[side]->units->sections, section);
	g_autoptr(GArray) spans = g_array_new(FALSE, FALSE, sizeof(Span));
	Reader reader = {translator, side, .spans = spans};
	uint64_t sum = 0;
	for (guint i = 0; ranges && i < ranges->len; i++)
		sum += digest_range(&reader, (Span){g_array_index(ranges, IndexedRange, i).address,
						    g_array_index(ranges, IndexedRange, i).size});
	return sum;
}

void compare_debug_addresses(const DebugComparison *debug)
{
	g_autoptr(Moves) moves = moves_new(debug->comparison->pairing);
	Translator translator = {debug->map, moves};
	bool is_right = compare_units(debug, &translator);
	for (DebugSection section = DEBUG_ARANGES; is_right && section <= DEBUG_GDB_INDEX;
	     section++) {
		uint64_t before = digest_index(debug, &translator, SIDE_INPUT, section);
		is_right =
			!before || before == digest_index(debug, &translator, SIDE_OUTPUT, section);
		if (!is_right)
			comparison_report(debug->comparison, DEFECT_DEBUG_RANGES, LEVEL_WARNING,
					  "%s lists other code than it did",
					  dwarf_section_name(section));
	}
}
