/*
 * The shadow waits in the output until the tour makes a transfer that has a counterpart there, and
 * then runs up to it. So a call that was inlined, or a jump that layout saved, costs nothing.
 */
#include "analysis/code/shadow.h"

#include "analysis/code/hash.h"

enum { LONGEST_PATH = 32 }; /* Of jumps and promoted targets before a counterpart. */

/* Where a call of the tour comes back to. Of one that was inlined, the output knows nothing. */
typedef struct {
	Stretch *stretch;
	bool is_made;
} Return;

typedef struct {
	Match place;	 /* A target in the input, and the output's jump. */
	uint64_t target; /* In the output. */
} Case;

struct Shadow {
	const Pairing *pairing;
	const Proof *proofs;
	FrontEnd *front_end;
	Stretches *code;

	Stretch *coming; /* NULL in a function without a proof, and when the way was lost. */
	Return returns[DEEPEST_CALL];

	bool *is_indexed;	      /* For each function. The tables hold those that were met. */
	GHashTable *matches, *tests;  /* Match */
	GHashTable *cases;	      /* Case */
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

Shadow *shadow_new(const Pairing *pairing, const Proof *proofs, FrontEnd *front_end)
{
	Shadow *shadow = g_new0(Shadow, 1);
	shadow->pairing = pairing;
	shadow->proofs = proofs;
	shadow->front_end = front_end;
	shadow->code = stretches_new(pairing->images[SIDE_OUTPUT]);
	shadow->is_indexed = g_new0(bool, pairing->functions->len);
	shadow->matches = g_hash_table_new(hash_match, matches_equal);
	shadow->tests = g_hash_table_new(hash_match, matches_equal);
	shadow->cases = g_hash_table_new_full(hash_match, matches_equal, g_free, NULL);
	shadow->own_counterparts = g_hash_table_new(g_int64_hash, g_int64_equal);
	return shadow;
}

void shadow_free(Shadow *shadow)
{
	g_hash_table_unref(shadow->own_counterparts);
	g_hash_table_unref(shadow->cases);
	g_hash_table_unref(shadow->tests);
	g_hash_table_unref(shadow->matches);
	g_free(shadow->is_indexed);
	stretches_free(shadow->code);
	g_free(shadow);
}

static void index_proof(Shadow *shadow, const Routine *own, const Proof *proof)
{
	for (guint i = 0; i < proof->matches->len; i++) {
		Match *match = &g_array_index(proof->matches, Match, i);
		g_hash_table_add(shadow->matches, match);
		if (match->addresses[SIDE_INPUT] - own->address < own->size)
			g_hash_table_add(shadow->own_counterparts, match);
	}
	for (guint i = 0; i < proof->promotions->len; i++)
		g_hash_table_add(shadow->tests, &g_array_index(proof->promotions, Match, i));

	/* The sides list their edges in one order. The output's also has calls with no return. */
	for (guint i = 0, paired = 0; i < proof->edges[SIDE_OUTPUT]->len; i++) {
		Edge edge = g_array_index(proof->edges[SIDE_OUTPUT], Edge, i);
		if (!edge.to || paired == proof->edges[SIDE_INPUT]->len)
			continue;
		Case *each = g_new(Case, 1);
		uint64_t before = g_array_index(proof->edges[SIDE_INPUT], Edge, paired++).to;
		*each = (Case){{{before, edge.from}}, edge.to};
		g_hash_table_add(shadow->cases, each);
	}
}

static guint function_index(const Shadow *shadow, const Routine *routine)
{
	return image_routine_index(shadow->pairing->images[SIDE_INPUT], routine);
}

/* Whether the function of the input has matches, which are in the tables from then on. */
static bool look_up_proof(Shadow *shadow, const Routine *routine)
{
	if (!routine)
		return false;
	guint index = function_index(shadow, routine);
	const Proof *proof = &shadow->proofs[index];
	if (proof->state != PROOF_PROVED || !proof->matches || !proof->matches->len)
		return false;
	if (!shadow->is_indexed[index])
		index_proof(shadow, routine, proof);
	shadow->is_indexed[index] = true;
	return true;
}

/* NULL unless a proved function has an entry there. */
static Stretch *enter(Shadow *shadow, const Stretch *target)
{
	const Entry *entry = target && look_up_proof(shadow, target->routine)
				     ? pairing_entry(shadow->pairing, SIDE_INPUT, target->address)
				     : NULL;
	return entry ? stretch_at(shadow->code, entry->addresses[SIDE_OUTPUT]) : NULL;
}

static void note_call(Shadow *shadow, const Move *move, Return back)
{
	if (move->depth)
		shadow->returns[move->depth - 1] = back;
}

void move_run(const Move *move, uint64_t shift, FrontEnd *front_end)
{
	const Stretch *stretch = move->stretch;
	if (move->start != MOVE_RESUMES)
		front_end_fetch(front_end, stretch->address + shift, stretch->size,
				stretch->instructions);
	front_end->counts.taken_branches += move->is_taken && stretch->kind != INSTRUCTION_CALL;
}

/* Exact for a function that BOLT left alone, and the best guess for one without a proof. */
static void run_as_in_input(Shadow *shadow, const Move *move)
{
	const Routine *own = move->stretch->routine;
	const Routine *moved = own ? pairing_function(shadow->pairing, function_index(shadow, own))
					       ->routines[SIDE_OUTPUT]
				   : NULL;
	move_run(move, moved ? moved->address - own->address : 0, shadow->front_end);
	if (move->stretch->kind == INSTRUCTION_CALL)
		note_call(shadow, move, (Return){NULL, true});
	shadow->coming = enter(shadow, move->target);
}

/* From where the shadow waits towards the counterpart of a move. */
typedef struct {
	Stretch *stretches[LONGEST_PATH];
	unsigned length, taken;
	Stretch *next;
} Path;

static void path_pass(const Shadow *shadow, Path *path, bool is_taken)
{
	path->stretches[path->length++] = path->next;
	path->taken += is_taken;
	path->next = stretch_after(shadow->code, path->next, is_taken);
}

static void path_run(Shadow *shadow, const Path *path, const Move *move)
{
	for (unsigned i = move->start == MOVE_RESUMES; i < path->length; i++)
		front_end_fetch(shadow->front_end, path->stretches[i]->address,
				path->stretches[i]->size, path->stretches[i]->instructions);
	shadow->front_end->counts.taken_branches += path->taken;
	shadow->coming = path->next;
}

static bool calls_the_target(const Shadow *shadow, const Stretch *call, const Move *move)
{
	if (!move->target || call->is_indirect)
		return false;
	const Entry *entry = pairing_entry(shadow->pairing, SIDE_INPUT, move->target->address);
	return call->target == (entry ? entry->addresses[SIDE_OUTPUT] : move->target->address);
}

/* The proof matches only transfers of one kind, and an inlined tail call has become a call. */
static bool is_counterpart(const Shadow *shadow, const Stretch *stretch, const Move *move)
{
	return g_hash_table_contains(shadow->matches,
				     &(Match){{move->stretch->last, stretch->last}}) ||
	       (stretch->is_indirect && move->stretch->is_indirect) ||
	       (stretch->kind == INSTRUCTION_CALL && calls_the_target(shadow, stretch, move));
}

static void pass_counterpart(Shadow *shadow, Path *path, const Move *move)
{
	Stretch *own = path->next;
	const Stretch *target = move->target;
	bool is_branch = own->kind == INSTRUCTION_BRANCH;
	bool is_taken = is_branch
				? move->is_taken == (own->is_inverted == move->stretch->is_inverted)
				: own->kind == INSTRUCTION_JUMP || own->kind == INSTRUCTION_RETURN;
	path->stretches[path->length++] = own;
	path->taken += is_taken;
	if (own->kind == INSTRUCTION_CALL)
		note_call(shadow, move, (Return){stretch_after(shadow->code, own, false), true});

	const Case *found =
		own->is_indirect && target
			? g_hash_table_lookup(shadow->cases, &(Match){{target->address, own->last}})
			: NULL;
	if (found)
		path->next = stretch_at(shadow->code, found->target);
	else if (is_branch)
		path->next = stretch_after(shadow->code, own, is_taken);
	else
		path->next = enter(shadow, target);
}

/* Whether a direct jump or a branch of the output ends its function, as a tail call does. */
static bool leaves(const Shadow *shadow, const Stretch *from, const Stretch *to)
{
	return to->routine != from->routine &&
	       (!to->routine || pairing_entry(shadow->pairing, SIDE_OUTPUT, to->address));
}

static bool run_to_counterpart(Shadow *shadow, const Move *move);

/* Behind a test, the output calls or jumps to the other function, unless that was inlined. */
static void finish_transfer(Shadow *shadow, const Move *move)
{
	Stretch direct = {.kind = INSTRUCTION_JUMP};
	if (move->target && (move->stretch->kind == INSTRUCTION_CALL ||
			     move->target->routine != move->stretch->routine))
		run_to_counterpart(shadow,
				   &(Move){&direct, move->target, true, MOVE_GOES_ON, move->depth});
}

/* Returns false, and runs nothing, if another transfer comes before the move's counterpart. */
static bool run_to_counterpart(Shadow *shadow, const Move *move)
{
	Path path;
	path.length = path.taken = 0;
	path.next = shadow->coming;
	while (path.length < LONGEST_PATH) {
		Stretch *at = path.next;
		if (is_counterpart(shadow, at, move)) {
			pass_counterpart(shadow, &path, move);
			path_run(shadow, &path, move);
			if (at->kind == INSTRUCTION_BRANCH && leaves(shadow, at, path.next))
				shadow->coming = enter(shadow, move->target);
			else if (at->kind == INSTRUCTION_BRANCH)
				finish_transfer(shadow, move);
			return true;
		}

		if (stretch_jumps_directly(at)) {
			path_pass(shadow, &path, true);
			if (!leaves(shadow, at, path.next))
				continue;
			if (!calls_the_target(shadow, at, move))
				return false;
			path.next = enter(shadow, move->target);
			path_run(shadow, &path, move);
			return true;
		}
		if (at->kind != INSTRUCTION_BRANCH || !move->stretch->is_indirect)
			return false;

		/* A test for a promoted target. */
		bool is_equal = move->target &&
				g_hash_table_contains(shadow->tests,
						      &(Match){{move->target->address, at->last}});
		path_pass(shadow, &path, is_equal != at->is_inverted);
		if (is_equal) {
			path_run(shadow, &path, move);
			finish_transfer(shadow, move);
			return true;
		}
	}
	return false;
}

/* At the move's counterpart in its own function, if it has one. */
static bool find_the_way(Shadow *shadow, const Move *move)
{
	const Match *match = g_hash_table_lookup(shadow->own_counterparts, &move->stretch->last);
	if (match)
		shadow->coming = stretch_at(shadow->code, match->addresses[SIDE_OUTPUT]);
	return match;
}

static void run_move(Shadow *shadow, const Move *move)
{
	const Stretch *stretch = move->stretch;
	bool is_inner_jump = stretch_jumps_directly(stretch) &&
			     (!move->target || move->target->routine == stretch->routine);
	if (shadow->coming && (is_inner_jump || run_to_counterpart(shadow, move)))
		return;
	if (shadow->coming && stretch->kind != INSTRUCTION_BRANCH)
		return;

	bool is_proved = look_up_proof(shadow, stretch->routine);
	if (is_proved && find_the_way(shadow, move))
		run_to_counterpart(shadow, move);
	else if (!is_proved && !shadow->coming)
		run_as_in_input(shadow, move);
	else if (!shadow->coming)
		shadow->coming = enter(shadow, move->target);
}

void shadow_follow(Shadow *shadow, const Move *move)
{
	if (move->start != MOVE_GOES_ON)
		shadow->coming = move->start == MOVE_ENTERS ? enter(shadow, move->stretch) : NULL;
	if (move->stretch->kind == INSTRUCTION_CALL)
		note_call(shadow, move, (Return){NULL, !shadow->coming});
	run_move(shadow, move);
	if (!move->target && move->depth && shadow->returns[move->depth - 1].is_made)
		shadow->coming = shadow->returns[move->depth - 1].stretch;
}
