#include "analysis/prove/origins.h"

enum { LONGEST_LOOK = 12, LONGEST_COPY = 64 };

static const Executed *executed(const Walk *walk, Side side, guint index)
{
	return (const Executed *)walk->sides[side].executed->data + index;
}

/* BOLT may rename a register or shift a slot, but it keeps the operation. */
static bool are_alike(const Instruction *before, const Instruction *after)
{
	bool is_arithmetic =
		before->kind >= INSTRUCTION_COMPUTE && before->kind < INSTRUCTION_BRANCH;
	return before->kind == after->kind &&
	       (!is_arithmetic || before->operation == after->operation) &&
	       before->update.reg == after->update.reg;
}

static bool is_own(const Walk *walk, uint64_t address)
{
	const Routine *routine = walk_owns(walk, SIDE_INPUT, address)
					 ? walk_routine(walk, SIDE_INPUT)
					 : image_routine_at(walk_image(walk, SIDE_INPUT), address);
	return routine && routine->family == walk_routine(walk, SIDE_INPUT)->family;
}

/* Inlined code belongs to the outermost call; after a tail call, to whatever comes before it. */
static Piece piece_for(const Walk *walk, const Executed *before, const Instruction *after,
		       bool is_counterpart)
{
	const Instruction *origin = before->instruction;
	Piece piece = {after->address, after->length, origin->address, .origin_size = 1,
		       PIECE_ADDED};
	if (before->inlining || !is_own(walk, origin->address)) {
		const Inlining *call = walk_inlining(walk, before->inlining);
		while (call->parent)
			call = walk_inlining(walk, call->parent);
		piece.inlined = origin->address;
		piece.origin = before->inlining && is_own(walk, call->return_address - 1)
				       ? call->return_address - 1
				       : 0;
	} else if (is_counterpart) {
		piece.origin_size = origin->length;
		piece.kind = origin->length == after->length ? PIECE_COPY : PIECE_ONE;
	}
	return piece;
}

static inline void add_piece(GArray *pieces, const Piece *piece)
{
	Piece *last = pieces->len ? &g_array_index(pieces, Piece, pieces->len - 1) : NULL;
	if (last && last->kind == PIECE_COPY && piece->kind == PIECE_COPY &&
	    last->size < LONGEST_COPY && last->address + last->size == piece->address &&
	    last->origin + last->size == piece->origin) {
		last->size += piece->size;
		last->origin_size += piece->origin_size;
	} else {
		g_array_append_vals(pieces, piece, 1);
	}
}

/* GCC describes what holds during a call, or after a tail call, at the instruction's last byte. */
static void add_instruction(GArray *pieces, Piece *piece)
{
	if (piece->kind == PIECE_ONE && piece->size > 1 && piece->origin_size > 1) {
		piece->size--;
		piece->origin_size--;
		add_piece(pieces, piece);
		*piece = (Piece){piece->address + piece->size, 1,
				 piece->origin + piece->origin_size, .origin_size = 1, PIECE_COPY};
	}
	add_piece(pieces, piece);
}

static bool is_direct_jump(const Instruction *instruction)
{
	return instruction->kind == INSTRUCTION_JUMP && !instruction->read_count;
}

static void pair_executed(Walk *walk, bool ends_in_guard)
{
	Vector *input = walk->sides[SIDE_INPUT].executed,
	       *output = walk->sides[SIDE_OUTPUT].executed;
	guint inputs = (guint)input->len, outputs = (guint)output->len, next = 0;
	for (guint i = 0; inputs && i < outputs; i++) {
		const Instruction *after = executed(walk, SIDE_OUTPUT, i)->instruction;
		/* The last of each side is the event. */
		guint found = i + 1 == outputs ? inputs - 1 : next,
		      end = i + 1 == outputs
				    ? inputs
				    : MIN(next + (is_direct_jump(after) ? 1 : LONGEST_LOOK),
					  inputs - 1);
		while (i + 1 < outputs && found < end &&
		       !are_alike(executed(walk, SIDE_INPUT, found)->instruction, after))
			found++;
		guint origin = found < end ? found : MIN(next, inputs - 1);
		while (found >= end && origin + 1 < inputs &&
		       is_direct_jump(executed(walk, SIDE_INPUT, origin)->instruction))
			origin++;
		/* What is left of the input is too little for the rest unless this one has changed
		 * its kind. */
		bool is_counterpart = ends_in_guard
					      ? found < end && i + 1 < outputs
					      : found < end || (!is_direct_jump(after) &&
								inputs - origin == outputs - i);
		if (is_counterpart || !is_direct_jump(after)) {
			Piece piece = piece_for(walk, executed(walk, SIDE_INPUT, origin), after,
						is_counterpart);
			add_instruction(walk->proof.pieces, &piece);
		}
		next = is_counterpart ? origin + 1 : next;
	}
	input->len = output->len = 0;
	if (inputs && ends_in_guard)
		((Executed *)input->data)[input->len++] = *executed(walk, SIDE_INPUT, inputs - 1);
}

void origins_pair(Walk *walk)
{
	pair_executed(walk, false);
}

void origins_pair_guard(Walk *walk)
{
	pair_executed(walk, true);
}
