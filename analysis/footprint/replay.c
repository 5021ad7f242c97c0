/*
 * The replay waits in the output until the trace makes a transfer that has a counterpart there, and
 * then runs up to it. So a call that was inlined, or a jump that layout saved, costs nothing.
 */
#include "analysis/footprint/replay.h"

#include "support/hash.h"

enum { LONGEST_PATH = 32 }; /* Of jumps and promoted targets before a counterpart. */

/* Where a call of the trace comes back to. Of one that was inlined, the output knows nothing. */
typedef struct {
	Block *block;
	bool is_made;
} Return;

typedef struct {
	Match place;	 /* A target in the input, and the number of its group. */
	uint64_t target; /* In the output. */
} Case;

struct Replay {
	const Pairing *pairing;
	const Proof *proofs;
	FrontEnd *front_end;
	Blocks *code;

	Block *coming; /* NULL in a function without a proof, and when the way was lost. */
	Return returns[DEEPEST_CALL];

	bool *is_indexed;	     /* For each function. The tables hold those that were met. */
	GHashTable *matches, *tests; /* Match */
	GHashTable *cases;	     /* Case */
	GHashTable *groups; /* The output's indirect jump -> the number of its group, from 1. */
	guint group_count;
	GHashTable *own_counterparts; /* Match by the input's address, without inlined copies. */
};

static guint hash_match(gconstpointer match)
{
	const uint64_t *addresses = ((const Match *)match)->addresses;
	return (guint)hash_pair(addresses[SIDE_INPUT], addresses[SIDE_OUTPUT]);
}

static gboolean matches_equal(gconstpointer left, gconstpointer right)
{
	return !memcmp(left, right, sizeof(Match));
}

Replay *replay_new(const Pairing *pairing, const Proof *proofs, FrontEnd *front_end)
{
	Replay *replay = g_new0(Replay, 1);
	replay->pairing = pairing;
	replay->proofs = proofs;
	replay->front_end = front_end;
	replay->code = blocks_new(pairing->images[SIDE_OUTPUT]);
	replay->is_indexed = g_new0(bool, pairing->functions->len);
	replay->matches = g_hash_table_new(hash_match, matches_equal);
	replay->tests = g_hash_table_new(hash_match, matches_equal);
	replay->cases = g_hash_table_new_full(hash_match, matches_equal, g_free, NULL);
	replay->groups = g_hash_table_new(NULL, NULL);
	replay->own_counterparts = g_hash_table_new(g_int64_hash, g_int64_equal);
	return replay;
}

void replay_free(Replay *replay)
{
	g_hash_table_unref(replay->own_counterparts);
	g_hash_table_unref(replay->cases);
	g_hash_table_unref(replay->groups);
	g_hash_table_unref(replay->tests);
	g_hash_table_unref(replay->matches);
	g_free(replay->is_indexed);
	blocks_free(replay->code);
	g_free(replay);
}

static void index_proof(Replay *replay, const Routine *own, const Proof *proof)
{
	for (guint i = 0; i < proof->matches->len; i++) {
		Match *match = &g_array_index(proof->matches, Match, i);
		g_hash_table_add(replay->matches, match);
		if (match->addresses[SIDE_INPUT] - own->address < own->size)
			g_hash_table_add(replay->own_counterparts, match);
	}
	for (guint i = 0; i < proof->promotions->len; i++)
		g_hash_table_add(replay->tests, &g_array_index(proof->promotions, Match, i));

	const Flow *flow = &proof->flow;
	for (guint i = 0; i < flow->jumps->len; i++) {
		const Edge *jump = &g_array_index(flow->jumps, Edge, i);
		g_hash_table_insert(replay->groups,
				    GSIZE_TO_POINTER(jump->place.addresses[SIDE_OUTPUT]),
				    GUINT_TO_POINTER(replay->group_count + 1 + jump->group));
	}
	for (guint i = 0; i < flow->targets->len; i++) {
		const Edge *target = &g_array_index(flow->targets, Edge, i);
		Case each = {{{target->place.addresses[SIDE_INPUT],
			       replay->group_count + 1 + target->group}},
			     target->place.addresses[SIDE_OUTPUT]};
		g_hash_table_add(replay->cases, g_memdup2(&each, sizeof each));
	}
	replay->group_count += flow->group_count;
}

static guint function_index(const Replay *replay, const Routine *routine)
{
	return image_routine_index(replay->pairing->images[SIDE_INPUT], routine);
}

/* Whether the function of the input has matches, which are in the tables from then on. */
static bool look_up_proof(Replay *replay, const Routine *routine)
{
	if (!routine)
		return false;
	guint index = function_index(replay, routine);
	const Proof *proof = &replay->proofs[index];
	if (proof->state != PROOF_PROVED || !proof->matches || !proof->matches->len)
		return false;
	if (!replay->is_indexed[index])
		index_proof(replay, routine, proof);
	replay->is_indexed[index] = true;
	return true;
}

/* NULL unless a proved function has an entry there. */
static Block *enter(Replay *replay, const Block *target)
{
	const Entry *entry = target && look_up_proof(replay, target->routine)
				     ? pairing_entry(replay->pairing, SIDE_INPUT, target->address)
				     : NULL;
	return entry ? block_at(replay->code, entry->addresses[SIDE_OUTPUT]) : NULL;
}

static void note_call(Replay *replay, const Move *move, Return back)
{
	if (move->depth)
		replay->returns[move->depth - 1] = back;
}

void move_run(const Move *move, uint64_t shift, FrontEnd *front_end)
{
	const Block *block = move->block;
	if (move->start != MOVE_RESUMES)
		front_end_fetch(front_end, block->address + shift, block->size,
				block->instructions);
	front_end->counts.taken_branches += move->is_taken && block->kind != INSTRUCTION_CALL;
}

/* Exact for a function that BOLT left alone, and the best guess for one without a proof. */
static void run_as_in_input(Replay *replay, const Move *move)
{
	const Routine *own = move->block->routine;
	const Routine *moved = own ? pairing_function(replay->pairing, function_index(replay, own))
					       ->routines[SIDE_OUTPUT]
				   : NULL;
	move_run(move, moved ? moved->address - own->address : 0, replay->front_end);
	if (move->block->kind == INSTRUCTION_CALL)
		note_call(replay, move, (Return){NULL, true});
	replay->coming = enter(replay, move->target);
}

/* From where the replay waits towards the counterpart of a move. */
typedef struct {
	Block *blocks[LONGEST_PATH];
	unsigned length, taken;
	Block *next;
} Path;

static void path_pass(const Replay *replay, Path *path, bool is_taken)
{
	path->blocks[path->length++] = path->next;
	path->taken += is_taken;
	path->next = block_after(replay->code, path->next, is_taken);
}

static void path_run(Replay *replay, const Path *path, const Move *move)
{
	for (unsigned i = move->start == MOVE_RESUMES; i < path->length; i++)
		front_end_fetch(replay->front_end, path->blocks[i]->address, path->blocks[i]->size,
				path->blocks[i]->instructions);
	replay->front_end->counts.taken_branches += path->taken;
	replay->coming = path->next;
}

static bool calls_the_target(const Replay *replay, const Block *call, const Move *move)
{
	if (!move->target || call->is_indirect)
		return false;
	const Entry *entry = pairing_entry(replay->pairing, SIDE_INPUT, move->target->address);
	return call->target == (entry ? entry->addresses[SIDE_OUTPUT] : move->target->address);
}

/* The proof matches only transfers of one kind, and an inlined tail call has become a call. */
static bool is_counterpart(const Replay *replay, Block *block, const Move *move)
{
	if (block->counterpart != move->block->last && block->kind == move->block->kind &&
	    g_hash_table_contains(replay->matches, &(Match){{move->block->last, block->last}}))
		block->counterpart = move->block->last;
	return (block->counterpart && block->counterpart == move->block->last) ||
	       (block->is_indirect && move->block->is_indirect) ||
	       (block->kind == INSTRUCTION_CALL && calls_the_target(replay, block, move));
}

static void pass_counterpart(Replay *replay, Path *path, const Move *move)
{
	Block *own = path->next;
	const Block *target = move->target;
	bool is_branch = own->kind == INSTRUCTION_BRANCH;
	bool is_taken = is_branch
				? move->is_taken == (own->is_inverted == move->block->is_inverted)
				: own->kind == INSTRUCTION_JUMP || own->kind == INSTRUCTION_RETURN;
	path->blocks[path->length++] = own;
	path->taken += is_taken;
	if (own->kind == INSTRUCTION_CALL)
		note_call(replay, move, (Return){block_after(replay->code, own, false), true});

	guint group = own->is_indirect && target
			      ? GPOINTER_TO_UINT(g_hash_table_lookup(replay->groups,
								     GSIZE_TO_POINTER(own->last)))
			      : 0;
	const Case *found =
		group ? g_hash_table_lookup(replay->cases, &(Match){{target->address, group}})
		      : NULL;
	if (found)
		path->next = block_at(replay->code, found->target);
	else if (is_branch)
		path->next = block_after(replay->code, own, is_taken);
	else
		path->next = enter(replay, target);
}

/* Whether a direct jump or a branch of the output ends its function, as a tail call does. */
static bool leaves(const Replay *replay, const Block *from, const Block *to)
{
	return to->routine != from->routine &&
	       (!to->routine || pairing_entry(replay->pairing, SIDE_OUTPUT, to->address));
}

static bool run_to_counterpart(Replay *replay, const Move *move);

/* Behind a test, the output calls or jumps to the other function, unless that was inlined. */
static void finish_transfer(Replay *replay, const Move *move)
{
	Block direct = {.kind = INSTRUCTION_JUMP};
	if (move->target && (move->block->kind == INSTRUCTION_CALL ||
			     move->target->routine != move->block->routine))
		run_to_counterpart(replay,
				   &(Move){&direct, move->target, true, MOVE_GOES_ON, move->depth});
}

/* Returns false, and runs nothing, if another transfer comes before the move's counterpart. */
static bool run_to_counterpart(Replay *replay, const Move *move)
{
	Path path;
	path.length = path.taken = 0;
	path.next = replay->coming;
	while (path.length < LONGEST_PATH) {
		Block *at = path.next;
		if (is_counterpart(replay, at, move)) {
			pass_counterpart(replay, &path, move);
			path_run(replay, &path, move);
			if (at->kind == INSTRUCTION_BRANCH && leaves(replay, at, path.next))
				replay->coming = enter(replay, move->target);
			else if (at->kind == INSTRUCTION_BRANCH)
				finish_transfer(replay, move);
			return true;
		}

		if (block_jumps_directly(at)) {
			path_pass(replay, &path, true);
			if (!leaves(replay, at, path.next))
				continue;
			if (!calls_the_target(replay, at, move))
				return false;
			path.next = enter(replay, move->target);
			path_run(replay, &path, move);
			return true;
		}
		if (at->kind != INSTRUCTION_BRANCH || !move->block->is_indirect)
			return false;

		/* A test for a promoted target. */
		bool is_equal = move->target &&
				g_hash_table_contains(replay->tests,
						      &(Match){{move->target->address, at->last}});
		path_pass(replay, &path, is_equal != at->is_inverted);
		if (is_equal) {
			path_run(replay, &path, move);
			finish_transfer(replay, move);
			return true;
		}
	}
	return false;
}

/* At the move's counterpart in its own function, if it has one. */
static bool find_the_way(Replay *replay, const Move *move)
{
	const Match *match = g_hash_table_lookup(replay->own_counterparts, &move->block->last);
	if (match)
		replay->coming = block_at(replay->code, match->addresses[SIDE_OUTPUT]);
	return match;
}

static void run_move(Replay *replay, const Move *move)
{
	const Block *block = move->block;
	bool is_inner_jump = block_jumps_directly(block) &&
			     (!move->target || move->target->routine == block->routine);
	if (replay->coming && (is_inner_jump || run_to_counterpart(replay, move)))
		return;
	if (replay->coming && block->kind != INSTRUCTION_BRANCH)
		return;

	bool is_proved = look_up_proof(replay, block->routine);
	if (is_proved && find_the_way(replay, move))
		run_to_counterpart(replay, move);
	else if (!is_proved && !replay->coming)
		run_as_in_input(replay, move);
	else if (!replay->coming)
		replay->coming = enter(replay, move->target);
}

void replay_follow(Replay *replay, const Move *move)
{
	if (move->start != MOVE_GOES_ON)
		replay->coming = move->start == MOVE_ENTERS ? enter(replay, move->block) : NULL;
	if (move->block->kind == INSTRUCTION_CALL)
		note_call(replay, move, (Return){NULL, !replay->coming});
	run_move(replay, move);
	if (!move->target && move->depth && replay->returns[move->depth - 1].is_made)
		replay->coming = replay->returns[move->depth - 1].block;
}
