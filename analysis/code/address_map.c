#include "analysis/code/address_map.h"

#include "support/hash.h"
#include "support/memory.h"
#include "support/sort.h"

typedef struct {
	uint64_t address, size;
	uint64_t sum; /* Of the weights of those before it. */
} Added;

static Piece *piece_at(const GArray *pieces, guint index)
{
	return &g_array_index(pieces, Piece, index);
}

/* What was added at an instruction comes after it. */
static uint64_t rank_by_origin(const void *element)
{
	const Piece *piece = element;
	return piece->origin * 2 + (piece->kind == PIECE_ADDED);
}

/* `range` is of the output, and lies in the piece. */
static Piece cut(Piece piece, Span range)
{
	uint64_t skipped = range.address - piece.address;
	if (piece.kind == PIECE_COPY) {
		piece.origin += skipped;
		piece.origin_size = (uint32_t)range.size;
	}
	piece.inlined += piece.inlined ? skipped : 0;
	piece.address = range.address;
	piece.size = range.size;
	return piece;
}

/* What no walk has paired goes with its neighbour. */
static void add_filler(GArray *pieces, Span gap, const Piece *before, uint64_t next_origin)
{
	Piece filler = {gap.address, gap.size,
			before ? before->origin + before->origin_size - 1 : next_origin,
			.origin_size = 1, PIECE_ADDED};
	if (gap.size && filler.origin)
		g_array_append_val(pieces, filler);
}

static void fill_routine(GArray *pieces, const Routine *routine, const Piece *found,
			 const Piece *end, uint64_t origin)
{
	uint64_t at = routine->address, limit = at + routine->size;
	Piece last = {0};
	for (; found < end && found->address < limit; found++) {
		uint64_t start = MAX(at, found->address),
			 stop = MIN(found->address + found->size, limit);
		if (start >= stop)
			continue;
		Piece piece = cut(*found, (Span){start, stop - start});
		if (!piece.origin)
			piece.origin = last.size ? last.origin + last.origin_size - 1 : origin;
		add_filler(pieces, (Span){at, start - at}, last.size ? &last : NULL,
			   origin ? origin : piece.origin);
		g_array_append_val(pieces, piece);
		last = piece;
		at = stop;
	}
	add_filler(pieces, (Span){at, limit - at}, last.size ? &last : NULL, origin);
}

static void fill_routines(AddressMap *map, const Pairing *pairing, const GArray *found)
{
	const GArray *routines = pairing->images[SIDE_OUTPUT]->routines;
	guint next = 0;
	for (guint i = 0; i < routines->len; i++) {
		const Routine *routine = &g_array_index(routines, Routine, i);
		while (next < found->len && piece_at(found, next)->address < routine->address)
			next++;
		const Entry *entry = pairing_entry(pairing, SIDE_OUTPUT, routine->address);
		uint64_t origin = entry ? entry->addresses[SIDE_INPUT] : 0;
		if (entry ? pairing_function_at(pairing, SIDE_INPUT, origin)->is_rewritten
			  : routine->is_fragment)
			fill_routine(map->by_origin, routine, (const Piece *)found->data + next,
				     (const Piece *)found->data + found->len, origin);
	}
}

static uint64_t weight_of(uint64_t address)
{
	return hash_pair(address, 0);
}

/* A range may or may not cover the padding between functions. */
static void add_gaps_and_sum(GArray *added, const GArray *routines)
{
	uint64_t at = 0, sum = 0;
	for (guint i = 0; i <= routines->len; i++) {
		const Routine *next = i < routines->len ? &g_array_index(routines, Routine, i)
							: &(Routine){.address = UINT64_MAX};
		if (next->address > at)
			g_array_append_vals(added, &(Added){at, next->address - at, 0}, 1);
		at = MAX(at, next->address + next->size);
	}
	sort_by_address(added);
	for (guint i = 0; i < added->len; i++) {
		Added *each = &g_array_index(added, Added, i);
		each->sum = sum;
		sum += weight_of(each->address + each->size) - weight_of(each->address);
	}
}

AddressMap *address_map_new(const Pairing *pairing, GArray *pieces)
{
	g_autoptr(GArray) found = pieces;
	AddressMap *map = g_new(AddressMap, 1);
	*map = (AddressMap){array_with_room(sizeof(Piece), found->len * UINT64_C(2)),
			    g_array_new(FALSE, FALSE, sizeof(Span)),
			    g_array_new(FALSE, FALSE, sizeof(Added)), 0};
	sort_by_address(found);
	fill_routines(map, pairing, found);

	for (guint i = 0; i < map->by_origin->len; i++) {
		const Piece *piece = piece_at(map->by_origin, i);
		if (piece->kind == PIECE_ADDED)
			g_array_append_vals(map->added, &(Added){piece->address, piece->size, 0},
					    1);
		map->longest = MAX(map->longest, piece->origin_size);
	}
	add_gaps_and_sum(map->added, pairing->images[SIDE_OUTPUT]->routines);
	sort_by_key(map->by_origin, rank_by_origin);
	for (guint i = 0; i < pairing->functions->len; i++) {
		const Routine *old = pairing_function(pairing, i)->routines[SIDE_INPUT];
		if (pairing_function(pairing, i)->is_rewritten)
			g_array_append_vals(map->rewritten, &(Span){old->address, old->size}, 1);
	}
	return map;
}

void address_map_free(AddressMap *map)
{
	GArray *arrays[] = {map->by_origin, map->rewritten, map->added};
	for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
		g_array_unref(arrays[i]);
	g_free(map);
}

/* The first whose origin may reach the address. */
static guint first_reaching(const AddressMap *map, uint64_t address)
{
	guint low = 0;
	for (guint left = map->by_origin->len; left > 0;) {
		bool is_before =
			piece_at(map->by_origin, low + left / 2)->origin + map->longest <= address;
		low += is_before ? left / 2 + 1 : 0;
		left = is_before ? left - left / 2 - 1 : left / 2;
	}
	return low;
}

static void add_unmoved(const AddressMap *map, Span range, GArray *pieces)
{
	uint64_t at = range.address, end = at + range.size;
	for (guint i = MAX(spans_starting_until(map->rewritten, at), 1) - 1; at < end; i++) {
		Span next = i < map->rewritten->len ? g_array_index(map->rewritten, Span, i)
						    : (Span){end, 0};
		uint64_t stop = MIN(next.address, end);
		if (stop > at)
			g_array_append_vals(pieces,
					    &(Piece){at, stop - at, at,
						     .origin_size = (uint32_t)(stop - at),
						     PIECE_COPY},
					    1);
		at = MAX(at, next.address + next.size);
	}
}

void address_map_pieces(const AddressMap *map, Span range, GArray *pieces)
{
	const Span *function = span_holding(map->rewritten, range.address);
	uint64_t end = range.address + range.size;
	if (end < range.address)
		return;
	if (!function || end > function->address + function->size)
		add_unmoved(map, range, pieces);
	for (guint i = first_reaching(map, range.address);
	     i < map->by_origin->len && piece_at(map->by_origin, i)->origin < end; i++) {
		const Piece *piece = piece_at(map->by_origin, i);
		uint64_t start = MAX(piece->origin, range.address),
			 stop = MIN(piece->origin + piece->origin_size, end);
		if (piece->kind == PIECE_COPY && start < stop)
			g_array_append_vals(
				pieces,
				(Piece[]){
					cut(*piece, (Span){piece->address + (start - piece->origin),
							   stop - start})},
				1);
		else if (piece->origin >= range.address)
			g_array_append_vals(pieces, piece, 1);
	}
}

static void sort_pieces(GArray *pieces)
{
	enum { FEW = 16 };
	if (pieces->len > FEW)
		g_array_sort(pieces, compare_leading_addresses);
	for (guint i = 1; pieces->len <= FEW && i < pieces->len; i++) {
		Piece moving = *piece_at(pieces, i);
		guint j = i;
		for (; j && piece_at(pieces, j - 1)->address > moving.address; j--)
			*piece_at(pieces, j) = *piece_at(pieces, j - 1);
		*piece_at(pieces, j) = moving;
	}
}

static void add_spans(const GArray *pieces, guint from, guint to, GArray *spans)
{
	for (guint i = from; i < to; i++) {
		Span span = {piece_at(pieces, i)->address, piece_at(pieces, i)->size};
		while (i + 1 < to && piece_at(pieces, i + 1)->address == span.address + span.size)
			span.size += piece_at(pieces, ++i)->size;
		g_array_append_val(spans, span);
	}
}

static GArray *scratch_pieces(void)
{
	static GPrivate own = G_PRIVATE_INIT((GDestroyNotify)g_array_unref);
	if (!g_private_get(&own))
		g_private_set(&own, g_array_new(FALSE, FALSE, sizeof(Piece)));
	return g_array_set_size(g_private_get(&own), 0);
}

void address_map_range(const AddressMap *map, Span range, GArray *spans)
{
	GArray *pieces = scratch_pieces();
	address_map_pieces(map, range, pieces);
	sort_pieces(pieces);
	guint first = 0;
	for (guint i = 1; i < pieces->len; i++)
		first = piece_at(pieces, i)->origin < piece_at(pieces, first)->origin ? i : first;
	g_array_set_size(spans, 0);
	add_spans(pieces, first, pieces->len, spans);
	add_spans(pieces, 0, first, spans);
}

uint64_t address_map_start(const AddressMap *map, uint64_t address)
{
	const Span *function = span_holding(map->rewritten, address);
	for (guint i = function ? first_reaching(map, address) : G_MAXUINT; i < map->by_origin->len;
	     i++) {
		const Piece *piece = piece_at(map->by_origin, i);
		if (piece->origin >= address)
			return piece->origin - function->address < function->size ? piece->address
										  : 0;
		if (piece->kind == PIECE_COPY && address - piece->origin < piece->origin_size)
			return piece->address + (address - piece->origin);
	}
	return function ? 0 : address;
}

uint64_t address_map_end(const AddressMap *map, uint64_t address)
{
	if (!span_holding(map->rewritten, address - 1))
		return address;
	for (guint i = first_reaching(map, address - 1);
	     i < map->by_origin->len && piece_at(map->by_origin, i)->origin < address; i++) {
		const Piece *piece = piece_at(map->by_origin, i);
		if (piece->kind != PIECE_ADDED && address - piece->origin <= piece->origin_size)
			return piece->address +
			       (piece->kind == PIECE_COPY ? address - piece->origin : piece->size);
	}
	return 0;
}

/* The weights of all bytes below an address, less those of the added pieces. */
static uint64_t sum_below(const AddressMap *map, uint64_t address)
{
	guint count = spans_starting_until(map->added, address);
	if (!count)
		return weight_of(address);
	const Added *last = &g_array_index(map->added, Added, count - 1);
	uint64_t end = last->address + last->size;
	return weight_of(last->address) - last->sum +
	       (address > end ? weight_of(address) - weight_of(end) : 0);
}

uint64_t address_map_digest(const AddressMap *map, Span range)
{
	return sum_below(map, range.address + range.size) - sum_below(map, range.address);
}
