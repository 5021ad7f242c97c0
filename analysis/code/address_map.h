/* Which instruction of the input each byte of rewritten code stands for. Any thread may read it. */
#pragma once

#include "analysis/code/moves.h"

typedef enum {
	PIECE_COPY,  /* Instructions of the input, one for one and each of its old length. */
	PIECE_ONE,   /* One instruction of the input, perhaps spelled otherwise. */
	PIECE_ADDED, /* What BOLT has added or inlined at the instruction `origin`. */
} PieceKind;

typedef struct {
	uint64_t address, size; /* In the output. */
	uint64_t origin;
	uint64_t inlined; /* The same in the function that was inlined, or 0. */
	uint32_t origin_size;
	uint32_t kind; /* PieceKind */
} Piece;

typedef struct {
	GArray *by_origin; /* Pieces. In the output they lie apart, and fill the rewritten
			      functions. */
	GArray *rewritten; /* Span: the input's code that they replace. All else is where it was. */
	GArray *added;	   /* For address_map_digest(). */
	uint32_t longest;  /* Of the origins. */
} AddressMap;

/* Takes the pieces, which may overlap and leave gaps. The first at an address stands. */
AddressMap *address_map_new(const Pairing *pairing, GArray *pieces);
void address_map_free(AddressMap *map);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AddressMap, address_map_free)

/* Adds the Pieces that a range of the input became, cut to it. Code that stayed is one of its own.
 */
void address_map_pieces(const AddressMap *map, Span range, GArray *pieces);
/* Sets `spans` to the same as Spans. The one that holds the range's start comes first, and starts
 * there. */
void address_map_range(const AddressMap *map, Span range, GArray *spans);

/* Of the instruction at an address, or of the next that is left; 0 when none is. */
uint64_t address_map_start(const AddressMap *map, uint64_t address);
/* Of the end of the instruction that ends at an address, as a call does; 0 when that is gone. */
uint64_t address_map_end(const AddressMap *map, uint64_t address);

/* Of a range of the output. Ranges that cover the same instructions of the input have one sum. */
uint64_t address_map_digest(const AddressMap *map, Span range);
