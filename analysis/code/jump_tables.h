/* The jump tables of one function, known by what they hold: addresses in it. For one thread. */
#pragma once

#include "analysis/code/reader.h"

typedef enum {
	ENTRY_ADDRESS,	     /* Of 8 bytes. */
	ENTRY_SHORT_ADDRESS, /* Of 4. */
	ENTRY_DISTANCE,	     /* Of 4, from the table's start. */
} EntryKind;

typedef struct {
	uint64_t address;
	EntryKind kind;
} JumpTable;

typedef struct JumpTables JumpTables;

JumpTables *jump_tables_new(const Pairing *pairing, const FunctionPair *function,
			    CodeReader *input);
void jump_tables_free(JumpTables *tables);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JumpTables, jump_tables_free)

/* Whether this side has one there, in data that the program does not write. */
bool jump_tables_find(const JumpTables *tables, Side side, uint64_t address, JumpTable *table);

/* Of a table of the input. */
unsigned jump_tables_count(JumpTables *tables, JumpTable table);
/* 0 for an entry that cannot be read, and on the input's side for one that is never taken. */
uint64_t jump_tables_target(const JumpTables *tables, Side side, JumpTable table, unsigned index);

/* Whether words soon after a table of addresses, which nothing here names, lead into the function;
 * or, with `may_leave`, to another. */
bool jump_tables_may_go_on(JumpTables *tables, JumpTable table, bool may_leave);
/* Whether a counted table could go on past an address that the code names, and that starts no
 * other. */
bool jump_tables_are_cut_short(JumpTables *tables);
/* Whether a word of the input lies in a table that the function names. */
bool jump_tables_hold(JumpTables *tables, uint64_t place);

/* A compiler points a jump that cannot happen at the padding after a part of its function. */
bool jump_leads_nowhere(const Image *image, uint64_t jump, uint64_t target);
/* The same jump, where another function's fragment follows with no padding. */
bool jump_leads_to_next_fragment(const Image *image, uint64_t jump, uint64_t target);
