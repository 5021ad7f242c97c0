/* Each rewritten function does what it did. The functions are shared out among the cores. */
#include "analysis/verify/comparison.h"
#include "analysis/verify/recheck.h"

static const DefectKind topics[] = {[TOPIC_CODE] = DEFECT_CODE,
				    [TOPIC_STACK] = DEFECT_STACK,
				    [TOPIC_EXCEPTIONS] = DEFECT_EXCEPTIONS,
				    [TOPIC_HARDENING] = DEFECT_HARDENING,
				    [TOPIC_TYPES] = DEFECT_CATCH_TYPES,
				    [TOPIC_LINK] = DEFECT_LINK_REGISTER,
				    [TOPIC_UNWINDING] = DEFECT_UNWIND_EXPRESSION};

typedef struct {
	const ExceptionTables *tables[SIDE_COUNT];
	const ProofBasis *basis;
	const Recheck *recheck; /* Or NULL. */
	Proof *proofs;
	gint next;
} Queue;

typedef struct {
	Comparison comparison;
	Queue *queue;
	GThread *thread;
} Worker;

static void note_unproved(Comparison *comparison, const FunctionPair *function, const char *reason)
{
	g_autofree char *name = image_routine_name(comparison->pairing->images[SIDE_INPUT],
						   function->routines[SIDE_INPUT]);
	verification_add_unproved(comparison->verification, name, reason);
}

static bool is_whole(const Proof *proof)
{
	for (guint i = 0; proof->lost_sites && i < proof->lost_sites->len; i++)
		if (g_array_index(proof->lost_sites, LostSite, i).is_likely)
			return false;
	return proof->state == PROOF_PROVED;
}

void comparison_withdraw_proof(Comparison *comparison, const FunctionWork *work, const char *reason)
{
	if (!is_whole(work->proof))
		return;
	comparison->verification->proved--;
	note_unproved(comparison, work->function, reason);
}

static void report_lost_sites(Comparison *comparison, const FunctionPair *function,
			      const GArray *lost, bool with_pads)
{
	const LostSite *named = NULL;
	for (guint i = 0; lost && i < lost->len; i++) {
		const LostSite *each = &g_array_index(lost, LostSite, i);
		if (with_pads != (each->landing_pad != 0))
			continue;
		comparison_correct(
			comparison,
			(Correction){each->call.address, each->call.size,
				     with_pads ? each->landing_pad : each->return_address,
				     .kind = with_pads ? CORRECTION_LANDING_PAD
						       : CORRECTION_TERMINATE});
		named = named && (named->is_likely || !each->is_likely) ? named : each;
	}
	if (!named)
		return;
	comparison_report_at(comparison,
			     (Spot){with_pads ? DEFECT_EXCEPTIONS : DEFECT_TERMINATION,
				    named->is_likely ? LEVEL_ERROR : LEVEL_WARNING,
				    {named->origin, named->call.address},
				    .function = function},
			     with_pads ? "the call has lost its landing pad"
				       : "an exception from this call no longer ends the program");
	comparison_mark_corrected(comparison);
}

/* Once for each function that was inlined: it is the one that a repair must leave out. */
static void report_called_fragments(Comparison *comparison, const Proof *proof)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	for (guint i = 0; i < proof->called_fragments->len; i++) {
		const uint64_t *at = g_array_index(proof->called_fragments, Match, i).addresses;
		const FunctionPair *inlined =
			pairing_function_at(comparison->pairing, SIDE_INPUT, at[SIDE_INPUT]);
		if (g_hash_table_add(seen, (gpointer)inlined))
			comparison_report_at(comparison,
					     (Spot){DEFECT_CALLED_FRAGMENT,
						    LEVEL_ERROR,
						    {at[SIDE_INPUT], at[SIDE_OUTPUT]},
						    .function = inlined},
					     "%s", proof->reason);
	}
}

static void note_proof(Comparison *comparison, const FunctionPair *function, const Proof *proof)
{
	Verification *verification = comparison->verification;
	for (int with_pads = 0; proof->state == PROOF_PROVED && with_pads < 2; with_pads++)
		report_lost_sites(comparison, function, proof->lost_sites, with_pads);
	verification->rewritten++;
	verification->proved += is_whole(proof);
	verification->refuted += proof->state != PROOF_UNPROVED && !is_whole(proof);
	if (proof->state == PROOF_UNPROVED)
		note_unproved(comparison, function, proof->reason);
	if (proof->state != PROOF_REFUTED)
		return;
	if (proof->topic == TOPIC_CALLED_FRAGMENT) {
		report_called_fragments(comparison, proof);
		return;
	}

	const uint64_t *at = proof->place.addresses;
	bool is_stub = image_is_stub(comparison->pairing->images[SIDE_INPUT],
				     function->routines[SIDE_INPUT]);

	comparison_report_at(comparison,
			     (Spot){is_stub ? DEFECT_PLT_STUB : topics[proof->topic],
				    LEVEL_ERROR,
				    {at[SIDE_INPUT], at[SIDE_OUTPUT]},
				    .function = function},
			     "%s", proof->reason);
	/* By check_pointers(), if by anything. */
	if (proof->topic == TOPIC_TYPES)
		comparison_mark_corrected(comparison);
}

static gpointer work(gpointer data)
{
	Worker *worker = data;
	Queue *queue = worker->queue;
	Comparison *comparison = &worker->comparison;
	const Pairing *pairing = comparison->pairing;
	comparison_reads(comparison, SIDE_OUTPUT);
	g_autoptr(CodeReader) before = code_reader_of_side(pairing, SIDE_INPUT);
	g_autoptr(CodeReader) after = code_reader_of_side(pairing, SIDE_OUTPUT);
	FunctionWork job = {.readers = {before, after},
			    .tables = {queue->tables[SIDE_INPUT], queue->tables[SIDE_OUTPUT]}};
	g_autoptr(Prover) prover = prover_new(queue->basis, job.readers,
					      comparison_checks_debug_info(comparison) &&
						      comparison_covers(comparison, PART_CODE));

	for (guint index;
	     (index = (guint)g_atomic_int_add(&queue->next, 1)) < pairing->functions->len;) {
		job.function = pairing_function(pairing, index);
		if (!job.function->is_rewritten)
			continue;
		if (queue->recheck && !recheck_is_needed(queue->recheck, job.function)) {
			note_proof(comparison, job.function, &(Proof){.state = PROOF_PROVED});
			continue;
		}
		queue->proofs[index] = prover_prove(prover, job.function);
		job.proof = &queue->proofs[index];
		note_proof(comparison, job.function, job.proof);
		check_unwind(comparison, &job);
		code_reader_forget(before);
		code_reader_forget(after);
	}

	return NULL;
}

static int compare_places(gconstpointer left, gconstpointer right)
{
	const Defect *a = left, *b = right;
	int order = g_strcmp0(defect_id(a->kind), defect_id(b->kind));
	if (!order && a->address != b->address)
		order = a->address < b->address ? -1 : 1;
	return order ? order : g_strcmp0(a->function, b->function);
}

static int compare_unproved(gconstpointer left, gconstpointer right)
{
	return g_strcmp0(((const Unproved *)left)->function, ((const Unproved *)right)->function);
}

/* The walk of a function goes through its fragments, which are then walked by themselves too. */
static void drop_echoes(GArray *defects)
{
	for (guint i = defects->len; i-- > 1;) {
		const Defect *echo = &g_array_index(defects, Defect, i), *first = echo - 1;
		if (!echo->function || !first->function ||
		    !g_str_equal(echo->message, first->message))
			continue;
		size_t stem = strcspn(first->function, "/");
		if (!strncmp(echo->function, first->function, stem) &&
		    g_str_has_prefix(echo->function + stem, ".cold"))
			g_array_remove_index(defects, i);
	}
}

static Proof *prove_all(Comparison *comparison)
{
	const Pairing *pairing = comparison->pairing;
	g_autoptr(ExceptionTables) before = exception_tables_read(pairing->images[SIDE_INPUT]);
	g_autoptr(ExceptionTables) after = exception_tables_read(pairing->images[SIDE_OUTPUT]);
	g_autoptr(ProofBasis) basis =
		proof_basis_new(pairing, (const ExceptionTables *[]){before, after});
	g_autoptr(Recheck) recheck = recheck_new(comparison, after);
	Queue queue = {
		{before, after}, basis, recheck, g_new0(Proof, pairing->functions->len + 1), 0};

	unsigned count = MAX(comparison->request->threads, 1);
	g_autofree Worker *workers = g_new0(Worker, count);
	for (unsigned i = count; i-- > 0;) {
		workers[i] = (Worker){*comparison, &queue, NULL};
		workers[i].comparison.verification = verification_new(comparison->request->level);
		if (i)
			workers[i].thread = g_thread_try_new("code", work, &workers[i], NULL);
	}
	work(&workers[0]);

	for (unsigned i = 0; i < count; i++) {
		if (workers[i].thread)
			g_thread_join(workers[i].thread);
		verification_merge(comparison->verification, workers[i].comparison.verification);
		verification_unref(workers[i].comparison.verification);
	}
	/* Which thread had a function must not show. */
	g_array_sort(comparison->verification->defects, compare_places);
	drop_echoes(comparison->verification->defects);
	g_array_sort(comparison->verification->unproved, compare_unproved);
	return queue.proofs;
}

static void leave_unproved(Comparison *comparison, const char *reason)
{
	const Pairing *pairing = comparison->pairing;
	for (guint i = 0; i < pairing->functions->len; i++)
		if (pairing_function(pairing, i)->is_rewritten)
			note_proof(comparison, pairing_function(pairing, i),
				   &(Proof){PROOF_UNPROVED, .reason = (char *)reason});
}

/* BOLT drops a few symbols, such as those of veneers. */
static bool has_lost_symbols(const Pairing *pairing)
{
	guint paired = 0;
	for (guint i = 0; i < pairing->functions->len; i++)
		paired += pairing_function(pairing, i)->routines[SIDE_OUTPUT] != NULL;
	return pairing->has_symbols && paired < pairing->functions->len / 2;
}

bool check_code(Comparison *comparison, GError **error G_GNUC_UNUSED)
{
	const Pairing *pairing = comparison->pairing;
	Proof *proofs = NULL;
	if (has_lost_symbols(pairing))
		comparison_report(comparison, DEFECT_LOST_SYMBOLS, LEVEL_ERROR,
				  "the output's symbol table lacks most of the input's functions");
	if (!pairing->has_symbols ||
	    (!elf_section_of_type(comparison->input, SHT_SYMTAB) && pairing->moves_functions))
		verification_add_unproved(comparison->verification, EVERY_FUNCTION,
					  "there is no symbol table");
	else if (!pairing->images[SIDE_INPUT]->machine || !pairing->images[SIDE_OUTPUT]->machine)
		leave_unproved(comparison, UNDECODED_REASON);
	else
		proofs = prove_all(comparison);
	comparison_share_proofs(comparison, proofs);
	return true;
}
