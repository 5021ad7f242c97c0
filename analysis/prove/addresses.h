/* Gives an address the same value on both sides when it names the same thing. */
#pragma once

#include "analysis/prove/event.h"

/* `instruction` holds the number, or is NULL when that is certainly an address. */
Value address_value(Pair *pair, Side side, uint64_t number, const Instruction *instruction);
/* Of where a call or a jump goes. A label is then the same only if the other side has one too. */
Value address_of_destination(Pair *pair, Side side, uint64_t address);

/* Of an INSTRUCTION_PAGE. */
Value address_of_page(Pair *pair, Side side, const Instruction *instruction);

/* The large code model finds the GOT as its own address plus a distance. False for any other sum.
 */
bool address_of_data(Pair *pair, Side side, Value own, Value distance, Value *sum);

/* Where a label or a table lies on the side that holds it. */
static inline uint64_t address_of_sided(const Walk *walk, Side side, Value value)
{
	return side == SIDE_INPUT ? value.offset
				  : walk_label(walk, value.offset)->place.addresses[SIDE_OUTPUT];
}

/* Its index. */
guint address_add_label(Walk *walk, Match place, bool is_table);

/* What a load from a place among the code gives. False when the file does not hold it. */
bool address_holds(Pair *pair, Side side, uint64_t address, unsigned size, Value *value);

/* The place `index * scale` bytes into a table. */
Value address_of_element(Value table, Value index, unsigned scale);
/* What a load of 4 or 8 bytes from there gives. Its name is that of the entry's number. */
Value address_load_element(Value element, unsigned size);

/* For an address that is formed from a table's, and is not that of an entry. */
void address_note_data(Walk *walk, Side side, Value address);
/* The same, if a constant offset is past the table's entries. */
void address_note_offset(Walk *walk, Side side, Value table, uint64_t offset);
/* Only the island that holds a label is compared, so an offset from it must stay there. */
void address_check_island(Walk *walk, Side side, Value label, int64_t offset);
