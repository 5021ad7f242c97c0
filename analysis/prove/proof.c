#include "analysis/prove/proof.h"

#include "analysis/prove/agenda.h"
#include "analysis/prove/coverage.h"
#include "analysis/prove/origins.h"
#include "analysis/prove/rules/frames.h"
#include "analysis/prove/rules/inlining.h"
#include "analysis/prove/rules/renaming.h"
#include "analysis/prove/visits.h"

enum { WORK_PER_BYTE = 400, LEAST_WORK = 400000 };

/* Passes that have no rule. A function that differs under one is unproved, and not refuted. */
static const struct {
	const char *flag;
	const Machine *machine; /* NULL for all. */
} unmodelled_flags[] = {{"memcpy1-spec", NULL},
			{"reorder-data", NULL},
			{"icp-old-code-sequence", NULL},
			{"use-aggr-reg-reassign", NULL},
			{"trap-avx512", NULL},
			{"experimental-shrink-wrapping", NULL},
			{"inline-memcpy", &aarch64_machine}};

struct ProofBasis {
	const Pairing *pairing;
	const ExceptionTables *tables[SIDE_COUNT];
	Callees *callees;
	GOnce *traps_throw;
	GArray *data_labels;
	GHashTable *parents; /* The family of a rewritten fragment -> its FunctionPairs that are
				none. */
	char *unmodelled;    /* Why no difference is certain, or NULL. */
	Moves *moves;	     /* NULL unless BOLT was asked to move data. */
};

struct Prover {
	const ProofBasis *basis;
	bool wants_pieces;
	Walk blank; /* Each walk starts as a copy, and shares its containers. */
};

void proof_clear(Proof *proof)
{
	g_clear_pointer(&proof->reason, g_free);
	g_clear_pointer(&proof->matches, g_array_unref);
	g_clear_pointer(&proof->promotions, g_array_unref);
	g_clear_pointer(&proof->unreached, g_array_unref);
	g_clear_pointer(&proof->lost_sites, g_array_unref);
	g_clear_pointer(&proof->called_fragments, g_array_unref);
	g_clear_pointer(&proof->parts, g_array_unref);
	g_clear_pointer(&proof->pieces, g_array_unref);
	flow_clear(&proof->flow);
}

static char *excuse_for(const Pairing *pairing)
{
	const Machine *machine = pairing->images[SIDE_INPUT]->machine;
	g_autoptr(GString) flags = g_string_new(NULL);
	for (size_t i = 0; i < G_N_ELEMENTS(unmodelled_flags); i++)
		if ((!unmodelled_flags[i].machine || unmodelled_flags[i].machine == machine) &&
		    pairing_has_flag(pairing, unmodelled_flags[i].flag))
			g_string_append_printf(flags, "%s-%s", flags->len ? " or " : "",
					       unmodelled_flags[i].flag);
	if (flags->len)
		return g_strdup_printf("it differs, as it may under %s, which is not modelled",
				       flags->str);
	/* Other releases of BOLT count with other sequences there. */
	return pairing->is_instrumented && machine != &x86_64_machine
		       ? g_strdup("it has instrumentation of a form that is not known")
		       : NULL;
}

static GHashTable *list_parents(const Pairing *pairing)
{
	GHashTable *parents =
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
	for (guint i = 0; i < pairing->functions->len; i++) {
		const FunctionPair *function = pairing_function(pairing, i);
		if (function->is_rewritten && function->routines[SIDE_INPUT]->is_fragment)
			g_hash_table_insert(
				parents, GUINT_TO_POINTER(function->routines[SIDE_INPUT]->family),
				g_ptr_array_new());
	}
	for (guint i = 0; g_hash_table_size(parents) && i < pairing->functions->len; i++) {
		const FunctionPair *function = pairing_function(pairing, i);
		GPtrArray *list = g_hash_table_lookup(
			parents, GUINT_TO_POINTER(function->routines[SIDE_INPUT]->family));
		if (list && !function->routines[SIDE_INPUT]->is_fragment &&
		    function->routines[SIDE_OUTPUT])
			g_ptr_array_add(list, (FunctionPair *)function);
	}
	return parents;
}

ProofBasis *proof_basis_new(const Pairing *pairing, const ExceptionTables *const tables[SIDE_COUNT])
{
	const Image *input = pairing->images[SIDE_INPUT];
	ProofBasis basis = {pairing,
			    {tables[SIDE_INPUT], tables[SIDE_OUTPUT]},
			    callees_new(input, tables[SIDE_INPUT]),
			    g_memdup2(&(GOnce)G_ONCE_INIT, sizeof(GOnce)),
			    coverage_read_data_labels(pairing),
			    list_parents(pairing),
			    excuse_for(pairing),
			    pairing_has_flag(pairing, "reorder-data") ? moves_new(pairing) : NULL};
	return g_memdup2(&basis, sizeof basis);
}

void proof_basis_free(ProofBasis *basis)
{
	callees_free(basis->callees);
	g_free(basis->traps_throw);
	g_array_unref(basis->data_labels);
	g_hash_table_unref(basis->parents);
	g_free(basis->unmodelled);
	g_clear_pointer(&basis->moves, moves_free);
	g_free(basis);
}

static void clear_group(gpointer group)
{
	g_array_unref(((Group *)group)->targets);
}

#define ARRAY_OF(type) g_array_new(FALSE, TRUE, sizeof(type))

Prover *prover_new(const ProofBasis *basis, CodeReader *const readers[SIDE_COUNT],
		   bool wants_pieces)
{
	const Machine *machine = basis->pairing->images[SIDE_INPUT]->machine;
	Prover prover = {basis,
			 wants_pieces,
			 {basis->pairing,
			  basis->moves,
			  machine,
			  {basis->tables[SIDE_INPUT], basis->tables[SIDE_OUTPUT]},
			  {readers[SIDE_INPUT], readers[SIDE_OUTPUT]},
			  basis->callees,
			  basis->traps_throw,
			  machine_registers(machine, ROLE_SAVED),
			  machine_registers(machine, ROLE_SCRATCH),
			  agenda_new(),
			  .inlinings = ARRAY_OF(Inlining),
			  .labels = ARRAY_OF(Label),
			  .groups = ARRAY_OF(Group),
			  .label_indexes = g_hash_table_new(NULL, NULL),
			  .numbers = ARRAY_OF(uint64_t),
			  .other_paths = ARRAY_OF(uint64_t),
			  .dead_ends = ARRAY_OF(Match),
			  .frame = {ARRAY_OF(uint64_t), ARRAY_OF(uint64_t),
				    .realignments = ARRAY_OF(Value)}}};
	g_array_set_clear_func(prover.blank.groups, clear_group);
	for (Side side = 0; side < SIDE_COUNT; side++)
		prover.blank.sides[side] =
			(SideRecord){.visited = ARRAY_OF(Visited), .executed = g_new0(Vector, 1)};
	return g_memdup2(&prover, sizeof prover);
}

static void for_each_array(Walk *walk, void (*apply)(GArray *))
{
	GArray *arrays[] = {walk->inlinings,
			    walk->labels,
			    walk->groups,
			    walk->numbers,
			    walk->other_paths,
			    walk->dead_ends,
			    walk->frame.escapes,
			    walk->frame.saves,
			    walk->frame.realignments,
			    walk->sides[SIDE_INPUT].visited,
			    walk->sides[SIDE_OUTPUT].visited};
	for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
		apply(arrays[i]);
}

void prover_free(Prover *prover)
{
	agenda_free(prover->blank.agenda);
	g_hash_table_unref(prover->blank.label_indexes);
	for_each_array(&prover->blank, g_array_unref);
	for (Side side = 0; side < SIDE_COUNT; side++) {
		g_free(prover->blank.sides[side].executed->data);
		g_free(prover->blank.sides[side].executed);
	}
	g_free(prover);
}

static void empty(GArray *array)
{
	if (array->len)
		g_array_set_size(array, 0);
}

static void list_targets(Walk *walk)
{
	Flow *flow = &walk->proof.flow;
	flow->group_count = walk->groups->len;
	for (guint group = 0; group < walk->groups->len; group++) {
		const GArray *targets = walk_group(walk, group + 1)->targets;
		for (guint i = 0; i < targets->len; i++)
			g_array_append_vals(flow->targets,
					    &(Edge){g_array_index(targets, Match, i), group}, 1);
	}
}

static void list_parts(Walk *walk)
{
	const GArray *visited = walk->sides[SIDE_INPUT].visited;
	walk->proof.parts = visited->len > 1 ? ARRAY_OF(uint64_t) : NULL;
	for (guint i = 1; i < visited->len; i++)
		g_array_append_val(walk->proof.parts,
				   g_array_index(visited, Visited, i).routine.address);
}

/* Only a function that realigns its stack, or is written by hand, has any. */
static bool has_expressions(const Walk *walk)
{
	FrameEntry entry;
	return frame_tables_find(exception_tables_frames(walk->exceptions[SIDE_INPUT]),
				 FRAMES_AT_RUN_TIME, walk_routine(walk, SIDE_INPUT)->address,
				 &entry) &&
	       frame_rules_have_expression(&entry, walk->machine);
}

/* The one place that grants a proof. */
static Walk attempt(const Prover *prover, const FunctionPair *function, JumpTables *tables,
		    Method method)
{
	Walk walk = prover->blank;
	walk.function = function;
	walk.tables = tables;
	walk.method = method;
	walk.has_expressions = has_expressions(&walk);
	walk.work_left = LEAST_WORK +
			 WORK_PER_BYTE * (int64_t)MIN(MAX(function->routines[SIDE_INPUT]->size,
							  function->routines[SIDE_OUTPUT]->size),
						      INT32_MAX);
	walk.proof = (Proof){
		PROOF_UNPROVED, .matches = ARRAY_OF(Match), .promotions = ARRAY_OF(Match),
		.pieces = prover->wants_pieces ? ARRAY_OF(Piece) : NULL, .flow = flow_new()};
	g_array_set_size(walk.inlinings, 1);
	agenda_reset(walk.agenda);

	bool is_covered = coverage_walk_all(&walk, prover->basis->data_labels);
	inlining_check_walk(&walk);
	frames_check_walk(&walk);
	if (is_covered && !walk.is_stopped) {
		walk.proof.state = PROOF_PROVED;
		if (walk_image(&walk, SIDE_INPUT)->is_fixed && !walk.pairing->moves_functions)
			walk.proof.unreached = coverage_list_unreached(&walk);
	}
	g_assert((walk.proof.state == PROOF_PROVED) == !walk.proof.reason);

	list_targets(&walk);
	list_parts(&walk);
	visits_clear(&walk);
	for_each_array(&walk, empty);
	for (Side side = 0; side < SIDE_COUNT; side++) {
		walk.sides[side].executed->len = 0;
		row_reader_clear(&walk.sides[side].rules);
	}
	if (g_hash_table_size(walk.label_indexes))
		g_hash_table_remove_all(walk.label_indexes);
	return walk;
}

/* The verdict of the failed walk stands, unless the other method proves it. */
static Walk attempt_again(const Prover *prover, Walk failed, Method method)
{
	Walk other = attempt(prover, failed.function, failed.tables, method);
	bool is_proved = other.proof.state == PROOF_PROVED;
	proof_clear(is_proved ? &failed.proof : &other.proof);
	return is_proved ? other : failed;
}

static Walk attempt_framed(const Prover *prover, const FunctionPair *function, JumpTables *tables,
			   FrameModel frame)
{
	Walk walk = attempt(prover, function, tables, (Method){.frame = frame});
	if (walk.frame.points_at_a_save)
		return attempt_again(prover, walk, (Method){frame, .shares_saves = true});
	if (walk.proof.state != PROOF_PROVED &&
	    !(frame == FRAME_PRIVATE && walk.frame.has_escaped) &&
	    renaming_may_forget_saved(&walk)) {
		proof_clear(&walk.proof);
		walk = attempt(prover, function, tables, (Method){frame, .forgets_saved = true});
	}
	if (walk.proof.state != PROOF_PROVED && walk.frame.has_framed_store)
		walk = attempt_again(
			prover, walk,
			(Method){frame, walk.method.forgets_saved, .forwards_locals = true});
	return walk;
}

/* Each walk is sound alone. If none proves it, the verdict is of the one whose model fits the
 * frame. */
static Proof prove_alone(const Prover *prover, const FunctionPair *function)
{
	g_autoptr(JumpTables) tables = jump_tables_new(prover->basis->pairing, function,
						       prover->blank.readers[SIDE_INPUT]);
	Walk exact = attempt(prover, function, tables, (Method){.frame = FRAME_EXACT});
	/* Mach-O's compact unwind encodings are not compared, so its frames must stay as they are.
	 */
	if (exact.proof.state == PROOF_PROVED || exact.fails_at_label ||
	    walk_image(&exact, SIDE_INPUT)->file->is_mach_o)
		return exact.proof;
	proof_clear(&exact.proof);

	bool seems_shared = exact.frame.has_escaped;
	Walk first = attempt_framed(prover, function, tables,
				    seems_shared ? FRAME_SHARED : FRAME_PRIVATE);
	if (first.proof.state == PROOF_PROVED || (!seems_shared && !first.frame.has_escaped))
		return first.proof;
	Walk second = attempt_framed(prover, function, tables,
				     seems_shared ? FRAME_PRIVATE : FRAME_SHARED);
	bool second_stands = !seems_shared || !second.frame.has_escaped;
	proof_clear(second_stands ? &first.proof : &second.proof);
	return second_stands ? second.proof : first.proof;
}

static bool has_entered(const Proof *proof, const Routine *routine)
{
	for (guint i = 0; proof->parts && i < proof->parts->len; i++)
		if (g_array_index(proof->parts, uint64_t, i) == routine->address)
			return true;
	return false;
}

/*
 * Only its parent enters a fragment. If that stayed, no other walk follows its jumps, so it is
 * walked here. If it did not, it may pass registers that BOLT has renamed in both, and only its
 * walk sees that.
 */
static void walk_parents(const Prover *prover, const Routine *fragment, Proof *proof)
{
	const GPtrArray *parents =
		g_hash_table_lookup(prover->basis->parents, GUINT_TO_POINTER(fragment->family));
	for (guint i = 0; parents && i < parents->len; i++) {
		const FunctionPair *parent = parents->pdata[i];
		if (parent->is_rewritten && proof->state == PROOF_PROVED)
			continue;
		Proof whole = prove_alone(prover, parent), unused = whole;
		/* A called fragment has a repair that leaves both to be optimized. */
		bool is_better =
			(whole.state == PROOF_PROVED
				 ? proof->state != PROOF_PROVED
				 : whole.called_fragments && proof->state == PROOF_UNPROVED) &&
			has_entered(&whole, fragment);
		bool is_worse = whole.state != PROOF_PROVED && !parent->is_rewritten;
		if (is_better || is_worse) {
			unused = *proof;
			*proof = whole;
		}
		proof_clear(&unused);
		if (is_worse)
			return;
	}
}

Proof prover_prove_entered(Prover *prover, const FunctionPair *function, const GArray *labels)
{
	prover->blank.outside_labels = labels;
	Proof proof = prover_prove(prover, function);
	prover->blank.outside_labels = NULL;
	return proof;
}

Proof prover_prove_twins(Prover *prover, const FunctionPair *twins, GArray *further)
{
	prover->blank.further_twins = further;
	Proof proof = prover_prove(prover, twins);
	prover->blank.further_twins = NULL;
	return proof;
}

Proof prover_prove(Prover *prover, const FunctionPair *function)
{
	Proof proof = prove_alone(prover, function);
	if (function->routines[SIDE_INPUT]->is_fragment && !prover->blank.outside_labels)
		walk_parents(prover, function->routines[SIDE_INPUT], &proof);
	if (proof.state == PROOF_REFUTED && prover->basis->unmodelled &&
	    proof.topic == TOPIC_CODE) {
		proof.state = PROOF_UNPROVED;
		g_free(proof.reason);
		proof.reason = g_strdup(prover->basis->unmodelled);
	}
	return proof;
}
