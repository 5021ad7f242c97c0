#include "analysis/prove/proof.h"

#include "analysis/prove/agenda.h"
#include "analysis/prove/coverage.h"
#include "analysis/prove/rules/frames.h"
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
	GArray *data_labels;
	char *unmodelled; /* Why no difference is certain, or NULL. */
};

struct Prover {
	const ProofBasis *basis;
	Walk blank; /* Each walk starts as a copy, and shares its containers. */
};

void proof_clear(Proof *proof)
{
	g_clear_pointer(&proof->reason, g_free);
	g_clear_pointer(&proof->matches, g_array_unref);
	g_clear_pointer(&proof->promotions, g_array_unref);
	g_clear_pointer(&proof->unreached, g_array_unref);
	flow_clear(&proof->flow);
}

ProofBasis *proof_basis_new(const Pairing *pairing, const ExceptionTables *const tables[SIDE_COUNT])
{
	const Image *input = pairing->images[SIDE_INPUT];
	ProofBasis basis = {pairing,
			    {tables[SIDE_INPUT], tables[SIDE_OUTPUT]},
			    callees_new(input, tables[SIDE_INPUT]),
			    coverage_read_data_labels(pairing),
			    NULL};
	for (size_t i = 0; i < G_N_ELEMENTS(unmodelled_flags) && !basis.unmodelled; i++)
		if ((!unmodelled_flags[i].machine ||
		     unmodelled_flags[i].machine == input->machine) &&
		    pairing_has_flag(pairing, unmodelled_flags[i].flag))
			basis.unmodelled = g_strdup_printf(
				"it differs, as it may under -%s, which is not modelled",
				unmodelled_flags[i].flag);
	/* Other releases of BOLT count with other sequences there. */
	if (pairing->is_instrumented && input->machine != &x86_64_machine && !basis.unmodelled)
		basis.unmodelled = g_strdup("it has instrumentation of a form that is not known");
	return g_memdup2(&basis, sizeof basis);
}

void proof_basis_free(ProofBasis *basis)
{
	callees_free(basis->callees);
	g_array_unref(basis->data_labels);
	g_free(basis->unmodelled);
	g_free(basis);
}

static void clear_group(gpointer group)
{
	g_array_unref(((Group *)group)->targets);
}

#define ARRAY_OF(type) g_array_new(FALSE, TRUE, sizeof(type))

Prover *prover_new(const ProofBasis *basis, CodeReader *const readers[SIDE_COUNT])
{
	const Machine *machine = basis->pairing->images[SIDE_INPUT]->machine;
	Prover prover = {basis,
			 {basis->pairing,
			  machine,
			  {basis->tables[SIDE_INPUT], basis->tables[SIDE_OUTPUT]},
			  {readers[SIDE_INPUT], readers[SIDE_OUTPUT]},
			  basis->callees,
			  machine_registers(machine, ROLE_SAVED),
			  machine_registers(machine, ROLE_SCRATCH),
			  agenda_new(),
			  .inlinings = ARRAY_OF(Inlining),
			  .labels = ARRAY_OF(Label),
			  .groups = ARRAY_OF(Group),
			  .label_indexes = g_hash_table_new(NULL, NULL),
			  .numbers = ARRAY_OF(uint64_t),
			  .dead_ends = ARRAY_OF(Match),
			  .frame = {ARRAY_OF(uint64_t), ARRAY_OF(uint64_t),
				    .realignments = ARRAY_OF(Value)}}};
	g_array_set_clear_func(prover.blank.groups, clear_group);
	for (Side side = 0; side < SIDE_COUNT; side++)
		prover.blank.sides[side] =
			(SideRecord){.visited = ARRAY_OF(Visited), .rows = ARRAY_OF(FrameRow)};
	return g_memdup2(&prover, sizeof prover);
}

static void for_each_array(Walk *walk, void (*apply)(GArray *))
{
	GArray *arrays[] = {walk->inlinings,
			    walk->labels,
			    walk->groups,
			    walk->numbers,
			    walk->dead_ends,
			    walk->frame.escapes,
			    walk->frame.saves,
			    walk->frame.realignments,
			    walk->sides[SIDE_INPUT].visited,
			    walk->sides[SIDE_INPUT].rows,
			    walk->sides[SIDE_OUTPUT].visited,
			    walk->sides[SIDE_OUTPUT].rows};
	for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
		apply(arrays[i]);
}

void prover_free(Prover *prover)
{
	agenda_free(prover->blank.agenda);
	g_hash_table_unref(prover->blank.label_indexes);
	for_each_array(&prover->blank, g_array_unref);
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

/* The one place that grants a proof. */
static Walk attempt(const Prover *prover, const FunctionPair *function, JumpTables *tables,
		    Method method)
{
	Walk walk = prover->blank;
	walk.function = function;
	walk.tables = tables;
	walk.method = method;
	walk.work_left = LEAST_WORK +
			 WORK_PER_BYTE * (int64_t)MIN(MAX(function->routines[SIDE_INPUT]->size,
							  function->routines[SIDE_OUTPUT]->size),
						      INT32_MAX);
	walk.proof = (Proof){PROOF_UNPROVED, .matches = ARRAY_OF(Match),
			     .promotions = ARRAY_OF(Match), .flow = flow_new()};
	g_array_set_size(walk.inlinings, 1);
	agenda_reset(walk.agenda);

	bool is_covered = coverage_walk_all(&walk, prover->basis->data_labels);
	frames_check_walk(&walk);
	if (is_covered && !walk.is_stopped) {
		walk.proof.state = PROOF_PROVED;
		if (walk_image(&walk, SIDE_INPUT)->is_fixed && !walk.pairing->moves_functions)
			walk.proof.unreached = coverage_list_unreached(&walk);
	}
	g_assert((walk.proof.state == PROOF_PROVED) == !walk.proof.reason);

	list_targets(&walk);
	visits_clear(&walk);
	for_each_array(&walk, empty);
	if (g_hash_table_size(walk.label_indexes))
		g_hash_table_remove_all(walk.label_indexes);
	return walk;
}

static Proof prove_alone(const Prover *prover, const FunctionPair *function)
{
	g_autoptr(JumpTables) tables = jump_tables_new(prover->basis->pairing, function,
						       prover->blank.readers[SIDE_INPUT]);
	Walk walk = attempt(prover, function, tables, (Method){FRAME_EXACT, false});
	for (Method method = {FRAME_PRIVATE, false}; walk.proof.state != PROOF_PROVED;) {
		proof_clear(&walk.proof);
		walk = attempt(prover, function, tables, method);
		if (method.frame == FRAME_PRIVATE && walk.frame.has_escaped)
			method.frame = FRAME_SHARED;
		else if (walk.proof.state != PROOF_PROVED && !method.forgets_saved &&
			 walk.frame.has_partial_write && renaming_may_forget_saved(&walk))
			method.forgets_saved = true;
		else
			break;
	}
	return walk.proof;
}

static bool has_match_in(const Proof *proof, const Routine *routine)
{
	for (guint i = 0; i < proof->matches->len; i++)
		if (g_array_index(proof->matches, Match, i).addresses[SIDE_INPUT] -
			    routine->address <
		    routine->size)
			return true;
	return false;
}

/* Only its parent enters a fragment, and it may do so with registers that BOLT has renamed in both.
 */
static void prove_by_parent(const Prover *prover, const Routine *fragment, Proof *proof)
{
	const Pairing *pairing = prover->basis->pairing;
	for (guint i = 0; i < pairing->functions->len && proof->state != PROOF_PROVED; i++) {
		const FunctionPair *parent = pairing_function(pairing, i);
		if (!parent->is_rewritten || parent->routines[SIDE_INPUT]->is_fragment ||
		    parent->routines[SIDE_INPUT]->family != fragment->family)
			continue;
		Proof whole = prove_alone(prover, parent), unused = whole;
		if (whole.state == PROOF_PROVED && has_match_in(&whole, fragment)) {
			unused = *proof;
			*proof = whole;
		}
		proof_clear(&unused);
	}
}

Proof prover_prove(Prover *prover, const FunctionPair *function)
{
	Proof proof = prove_alone(prover, function);
	if (function->routines[SIDE_INPUT]->is_fragment)
		prove_by_parent(prover, function->routines[SIDE_INPUT], &proof);
	if (proof.state == PROOF_REFUTED && prover->basis->unmodelled &&
	    proof.topic == TOPIC_CODE) {
		proof.state = PROOF_UNPROVED;
		g_free(proof.reason);
		proof.reason = g_strdup(prover->basis->unmodelled);
	}
	return proof;
}
