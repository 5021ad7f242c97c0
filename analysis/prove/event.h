/* What one side does between two points at which the sides are in step. */
#pragma once

#include "analysis/prove/loads.h"
#include "analysis/prove/walk.h"

typedef enum {
	EVENT_STORE,
	EVENT_EFFECT,
	EVENT_BRANCH,
	EVENT_CALL,
	EVENT_JUMP, /* A tail call, or a jump through a register. */
	EVENT_RETURN,
	EVENT_TRAP,
	EVENT_SPIN, /* A loop in which nothing happens. */
	EVENT_END,  /* It ran off its code, as after a call that does not return. */
	EVENT_UNDECODED,
	EVENT_WAIT, /* The output cannot go on before the input has got further. */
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
} Event;

enum { MOST_NAMED = 16 };

typedef struct {
	Event event;
	Loads loads;
	unsigned selections;	/* Conditional moves. */
	uint64_t fragment_jump; /* By which an inlined function has taken its frame along; or 0. */
	bool has_looped;
	bool must_wait; /* The instruction that is running is void. */

	/* The labels and tables that the input has named; and how many of each the output has. */
	uint8_t named_count, labels_taken, tables_taken;
	Value named[MOST_NAMED];
	/* Of its PAGE_OR_NUMBER instructions; and a bit for each that is a number. */
	unsigned upper_count;
	uint64_t upper_numbers;

	/* The last difference or conjunction of integers. Its flags are named after `name`. */
	struct {
		uint64_t name;
		Value operands[2];
		bool is_whole_comparison;
	} arithmetic;
} Run;

static inline void run_start(Run *run)
{
	loads_clear(&run->loads);
	run->fragment_jump = run->arithmetic.name = run->upper_numbers = run->upper_count = 0;
	run->selections = run->named_count = run->labels_taken = run->tables_taken = 0;
	run->has_looped = run->must_wait = false;
}

/* Both sides, each at an event. */
typedef struct {
	Walk *walk;
	State *state;
	Run runs[SIDE_COUNT];
	/* Once the output has tested where the input's transfer goes, that target's key; else 0. */
	uint64_t promoted;
} Pair;

static inline Event *pair_event(Pair *pair, Side side)
{
	return &pair->runs[side].event;
}

static inline Match pair_place(const Pair *pair)
{
	return (Match){
		{pair->runs[SIDE_INPUT].event.address, pair->runs[SIDE_OUTPUT].event.address}};
}

/* A promoted transfer may load its target later than the input does, once more, or not at all. */
static inline bool pair_agrees_on_loads(const Pair *pair)
{
	return loads_hash(&pair->runs[SIDE_INPUT].loads, pair->promoted) ==
	       loads_hash(&pair->runs[SIDE_OUTPUT].loads, pair->promoted);
}

static inline bool event_is_transfer(const Event *event)
{
	return event->kind == EVENT_CALL || event->kind == EVENT_JUMP;
}

static inline bool event_links_otherwise(const Event *call)
{
	return call->instruction && call->instruction->links_otherwise;
}

/* Whether the input may yet turn out to go straight on from its event, as into an inlined call. */
static inline bool pair_input_may_go_on(const Pair *pair)
{
	const Event *input = &pair->runs[SIDE_INPUT].event;
	return input->kind == EVENT_BRANCH || (event_is_transfer(input) && input->destination);
}

/* Where a branch goes if its `operation` holds, or if it does not. */
static inline Point event_successor(const Event *branch, bool holds)
{
	const Instruction *instruction = branch->instruction;
	if (holds == instruction->is_inverted || instruction->kind != INSTRUCTION_BRANCH)
		return branch->next;
	return (Point){instruction->target, branch->address, .inlining = branch->next.inlining};
}

/* Whether these flags of one side are still those of its last arithmetic. */
static inline bool pair_has_flags_of_arithmetic(Pair *pair, Side side, RegisterSet flags)
{
	while (flags) {
		unsigned reg = register_take(&flags);
		if (value_name(state_register(pair->state, reg)[side]) !=
		    value_name(value_unknown(name_of_part(pair->runs[side].arithmetic.name, reg),
					     WHOLE)))
			return false;
	}
	return true;
}
