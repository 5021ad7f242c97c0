/*
 * The lock-step walk of one function. Each side runs on symbolic values up to its next event, and
 * the two events must be the same.
 */
#pragma once

#include "analysis/code/jump_tables.h"
#include "analysis/code/moves.h"
#include "analysis/prove/callees.h"
#include "analysis/prove/state.h"
#include "analysis/prove/verdict.h"
#include "support/vector.h"

/* How a walk takes the stack. See rules/frames.h. */
typedef enum { FRAME_EXACT, FRAME_PRIVATE, FRAME_SHARED } FrameModel;

typedef struct {
	FrameModel frame;
	bool forgets_saved;		    /* See rules/renaming.h. */
	bool shares_saves, forwards_locals; /* See rules/frames.h. */
} Method;

/* A call of the input that the output has inlined. Index 0 stands for none. */
typedef struct {
	uint64_t return_address;
	guint parent, depth;
	uint64_t call;
	bool has_landing_pad; /* It, or one that it lies in. */
} Inlining;

typedef struct {
	uint64_t address;
	uint64_t jump; /* That leads here, or 0. If a function starts here, this is a tail call. */
	uint64_t call; /* The last one since the last jump, or 0. */
	guint inlining;
	bool is_entry;	 /* The walk starts here, so this is no tail call. */
	bool has_run_on; /* Since the last jump it has done more than a no-op. */
} Point;

/* An address in code, or of a jump table, that each side has in a place of its own. */
typedef struct {
	Match place; /* The input's is 0 when it has none. */
	bool is_table;
	bool has_escaped;  /* It may be in memory or in any register. */
	bool has_distance; /* Another address was computed from it. */
	bool is_followed;
	bool is_read_as_data; /* Of a table: other than an entry at a time. */
	uint8_t entry_kinds;  /* By which a jump has read it: an EntryKind for each side. */
	guint group;	      /* Of its targets, from 1; 0 before a jump has used it. */
} Label;

/* The targets that some indirect jumps share. */
typedef struct {
	GArray *targets; /* Match */
} Group;

/* What one side has done. The walk as a whole is judged by it. */
typedef struct {
	int64_t lowest, highest; /* Offsets of the stack that it has reached. */
	uint64_t below_stack;	 /* An access under the red zone. */
	uint64_t aligned[3]; /* For 16, 32 and 64 bytes: a bit for each remainder of such an access.
			      */
	GArray *visited;     /* Visited: see visits.h. */
	RowReader rules;
	Vector *executed; /* Executed: see origins.h. */
} SideRecord;

typedef struct Agenda Agenda;

typedef struct {
	/* These outlast a function. */
	const Pairing *pairing;
	const Moves *moves;
	const Machine *machine;
	const ExceptionTables *exceptions[SIDE_COUNT];
	CodeReader *readers[SIDE_COUNT];
	Callees *callees;
	GOnce *traps_throw; /* See traps.h. */
	RegisterSet saved, scratch;
	Agenda *agenda;
	const GArray *outside_labels; /* Match: see prover_prove_entered(). Or NULL. */
	GArray *further_twins;	      /* Entry: see prover_prove_twins(). Or NULL. */

	const FunctionPair *function;
	JumpTables *tables;
	Method method;
	Proof proof;
	bool is_stopped;   /* By an objection. */
	const char *doubt; /* Why a difference may be none, or NULL. */
	int64_t work_left;
	bool is_first_visit;
	bool has_expressions; /* Among its unwind rules. */

	SideRecord sides[SIDE_COUNT];
	GArray *inlinings;
	GArray *labels, *groups;
	GHashTable *label_indexes;
	GArray *other_paths; /* Addresses of the input after a call, with the rules of another
				frame. */
	GArray *dead_ends;   /* Match: what follows a trap, or a call that does not return. */
	bool fails_at_label; /* At one that has escaped, where no model of the frame would help. */
	bool is_rigid;	     /* The layout must be as it was. */
	bool measures_distances; /* It subtracts a label from another address. */
	GArray *numbers; /* Immediates of the input that only look like addresses in code. */

	struct {
		GArray *escapes, *saves; /* Offsets. */
		GArray *realignments;	 /* Value */
		bool has_escaped, uses_red_zone, has_scratched, has_partial_write, points_at_a_save;
		bool has_framed_store; /* Through the frame pointer. */
	} frame;

	struct {
		/* Groups, from 1, of those whose targets are unknown: with no frame, and with one.
		 */
		guint open[2];
		guint rigid;
		Match open_jump;     /* The last of those. */
		bool is_computed[2]; /* The target of one of those is more than a loaded word. */
		bool has_frame[2];   /* Whether one through a table has no frame; has one. */
	} jumps;
} Walk;

static inline const Image *walk_image(const Walk *walk, Side side)
{
	return walk->pairing->images[side];
}

static inline const Routine *walk_routine(const Walk *walk, Side side)
{
	return walk->function->routines[side];
}

static inline bool walk_owns(const Walk *walk, Side side, uint64_t address)
{
	return address - walk_routine(walk, side)->address < walk_routine(walk, side)->size;
}

static inline const Instruction *walk_instruction(const Walk *walk, Side side, uint64_t address)
{
	return code_reader_at(walk->readers[side], address);
}

static inline const Inlining *walk_inlining(const Walk *walk, guint index)
{
	return &g_array_index(walk->inlinings, Inlining, index);
}

static inline Label *walk_label(const Walk *walk, uint64_t index)
{
	g_assert(index < walk->labels->len);
	return &g_array_index(walk->labels, Label, index);
}

static inline Group *walk_group(const Walk *walk, guint number)
{
	return &g_array_index(walk->groups, Group, number - 1);
}

static inline Value walk_stack_pointer(const Walk *walk, State *state, Side side)
{
	return value_in_use(state_register(state, walk->machine->stack_pointer)[side]);
}

/* Whether the stack is not known to be as it was at the entry. */
static inline bool walk_has_frame(const Walk *walk, State *state, Side side)
{
	return !values_agree(walk_stack_pointer(walk, state, side), value_in_stack(0));
}

/* An address of the output, as a program holds it. */
static inline Value walk_address(const Walk *walk, uint64_t address)
{
	return value_of_form(walk_image(walk, SIDE_INPUT)->is_fixed ? FORM_PLAIN : FORM_IMAGE, 0,
			     address);
}

static inline bool walk_is_address(const Walk *walk, Value value)
{
	return value_in_use(value).base == walk_address(walk, 0).base;
}

/* The objections. The first one stands. Both return false. */
bool walk_refute(Walk *walk, Topic topic, Match place, const char *format, ...) G_GNUC_PRINTF(4, 5);
bool walk_give_up(Walk *walk, const char *reason);
/* Only to make a better one at once. */
void walk_withdraw_objection(Walk *walk);

/* For a value that goes where the walk does not follow it. */
void walk_let_escape(Walk *walk, Side side, Value value);

/* The input's unwind rules, or the output's, at an address. NULL when there are none. */
const FrameRow *walk_row_at(Walk *walk, Side side, uint64_t address);
