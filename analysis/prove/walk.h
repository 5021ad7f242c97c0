/*
 * The lock-step walk of one function. Each side runs on symbolic values up to its next event, and
 * the two events must be the same. Private to analysis/code/.
 */
#pragma once

#include "analysis/prove/proof.h"
#include "analysis/prove/state.h"

/* A call of the input that the output has inlined. Index 0 stands for none. */
typedef struct {
	uint64_t return_address;
	guint parent, depth;
} Inlining;

typedef struct {
	uint64_t address;
	guint inlining;
	bool has_jumped;	       /* So if a function starts here, this is a tail call. */
	bool is_entry;		       /* It starts here, and is no tail call. */
	bool follows_call, has_run_on; /* Since the last jump: a call; or else any other deed. */
} Point;

typedef enum {
	EVENT_STORE,
	EVENT_EFFECT,
	EVENT_BRANCH,
	EVENT_CALL,
	EVENT_JUMP, /* A tail call, or a jump through a register. */
	EVENT_RETURN,
	EVENT_TRAP,
	EVENT_SPIN, /* A loop in which nothing happens. */
	EVENT_END,  /* It ran off its function, as after a call that does not return. */
	EVENT_UNDECODED,
} EventKind;

typedef struct {
	EventKind kind;
	uint64_t address;
	const Instruction *instruction; /* NULL for a tail call by a jump that came earlier. */
	Point next;			/* Where it goes on, if it does. */

	uint64_t key;	      /* What is computed, stored or tested. */
	Value place;	      /* Of a store; or where a call or a jump goes. */
	Value stored[2];      /* What a plain store writes. */
	uint64_t destination; /* Of a call or a jump, as an address of this side; or 0. */
	unsigned returns;     /* Return addresses that a callee finds below the stack pointer. */
} Event;

/* What a call of an input function can do. */
typedef struct {
	uint64_t written; /* Bits by register. */
	bool needs_alignment;
} Callee;

typedef struct Tables Tables;

typedef struct {
	const Pairing *pairing;
	const Machine *machine;
	const ExceptionTables *exceptions[SIDE_COUNT];
	CodeReader *readers[SIDE_COUNT];
	Role roles[REGISTER_LIMIT];
	GHashTable *callees; /* Address -> Callee. */

	const FunctionPair *function;
	/* Stack slots are followed, and saved registers may be saved anywhere. Otherwise the stack
	 * is memory like any other, and both sides must treat it alike. */
	bool follows_frame;
	Proof proof;
	const char *doubt; /* Why a difference may be none, or NULL. */
	int64_t work_left;

	GArray *inlinings;
	Tables *tables;
	guint8 *visited; /* A flag for each byte of the input's function. */
	Value compared[2], table_index[SIDE_COUNT];
	uint64_t below_stack[SIDE_COUNT]; /* An instruction that reaches under the red zone. */
	uint64_t last_jump[SIDE_COUNT];
	bool is_from_entry;
	bool has_looped, is_first_visit, has_escaped, uses_red_zone, has_scratched;
	Match shifted_store, drifted, rigid_jump, open_jump; /* Each is all 0 until there is one. */

	/* The meeting points, and pairs of code addresses that are yet to be shown equal. */
	struct Agenda *agenda;
} Walk;

static inline const Image *walk_image(const Walk *walk, Side side)
{
	return walk->pairing->images[side];
}

static inline const Inlining *walk_inlining(const Walk *walk, guint index)
{
	return &g_array_index(walk->inlinings, Inlining, index);
}

static inline bool walk_goes_on(const Walk *walk)
{
	return walk->proof.state == PROOF_PROVED;
}

/* What a register holds at the function's entry. */
static inline Value walk_entry_value(unsigned reg)
{
	return value_unknown(hash_pair(reg, 0x656e747279));
}

/* proof.c. The first verdict stands. Both return false. */
bool walk_refute(Walk *walk, Topic topic, Match place, const char *format, ...) G_GNUC_PRINTF(4, 5);
bool walk_give_up(Walk *walk, const char *reason);
/* Lets the walk go on from two places, unless it has done so with this state already. */
void walk_reach(Walk *walk, const State *state, Point input, Point output);
/* Also requires that two different labels lead to the same. */
bool walk_same(Walk *walk, Value input, Value output);

/* addresses.c. `instruction` holds the number, or is NULL when that is certainly an address. */
Value address_value(const Walk *walk, Side side, uint64_t number, const Instruction *instruction);
/* What a load from a place among the code gives. */
bool address_holds(const Walk *walk, Side side, uint64_t address, unsigned size, Value *value);
/* Where a linker's or BOLT's stub leads; the address itself if there is none. */
uint64_t address_past_stubs(const Walk *walk, Side side, uint64_t address);

/* leaving.c. For a point that a jump has led to. */
bool leaving_is_tail_call(const Walk *walk, Side side, Point point);
/* A jump to just past another function's first no-ops is one to that function. */
uint64_t leaving_target(const Walk *walk, Side side, uint64_t target);
/* A compiler points a jump that cannot happen at the padding after its function. Of the input. */
bool leaving_is_unreachable(const Walk *walk, uint64_t jump, uint64_t target);
/* The function into which assembly falls from the end of its own, or 0. */
uint64_t leaving_by_falling(const Walk *walk, const State *state, Side side, Point end);

/* execute.c */
Event execute_until_event(Walk *walk, State *state, Side side, Point point);

/* frame.c. Each takes the address of an access in the stack. */
Value frame_load(const State *state, Side side, Value address, unsigned size);
/* Returns whether it only saves a register, which the other side may do elsewhere. */
bool frame_store(Walk *walk, State *state, Side side, Value address, unsigned size, Value value);
/* Whether it is what the caller had in a register that a call keeps. */
bool frame_is_callers(const Walk *walk, Value value);
bool frame_may_shift(const State *state, Value input, Value output);

/* lockstep.c. From two events to the next meeting points. */
void lockstep_compare(Walk *walk, State *state, Event input, Event output);

/* calls.c */
bool calls_have_one_callee(Walk *walk, const Event *input, const Event *output);
/* The first register of these roles, as bits by Role, that differs; or NO_REGISTER. */
unsigned registers_differing(Walk *walk, const State *state, unsigned roles);
/* Applies a call that both sides make, and follows it to its landing pads. */
void calls_complete(Walk *walk, State *state, const Event *input, const Event *output);
/* False when it is nested too deeply. */
bool calls_step_in(Walk *walk, const Event *call, Point *inside);

/* promotion.c. False when the output's branch is no test of where the input goes. */
bool promotion_follow(Walk *walk, State *state, const Event *input, const Event *output);

/* tables.c */
typedef struct {
	uint64_t addresses[SIDE_COUNT];
	unsigned entry_size, count;
} TablePair;

Tables *tables_new(void);
void tables_free(Tables *tables);
bool tables_has_one_at(const Walk *walk, uint64_t address);
TablePair tables_pair(Walk *walk, uint64_t jump, uint64_t input, uint64_t output);
/* 0 for an entry that cannot be read, and on the input's side for one that is never taken. */
uint64_t tables_target(const Walk *walk, const TablePair *table, Side side, unsigned index);
/* The input's tables that no jump has gone through. */
GArray *tables_unused(Walk *walk);
