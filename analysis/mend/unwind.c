/* Rewrites the unwind rules that disagree with the code, from the code. */
#include "analysis/code/slots.h"
#include "analysis/mend/exception_tables.h"
#include "analysis/mend/output.h"
#include "analysis/prove/proof.h"
#include "analysis/unwind/flaws.h"
#include "analysis/unwind/registry.h"
#include "analysis/unwind/section.h"
#include "support/threads.h"

/* Of one function. Each may be NULL. */
typedef struct {
	GArray *entries;   /* NewEntry */
	GArray *fragments; /* The address of each that it reaches. */
} Result;

typedef struct {
	const Pairing *pairing;
	const ExceptionTables *tables[SIDE_COUNT];
	const ProofBasis *basis;
	GArray *results; /* A Result for each function. */
	gint next;
} Queue;

typedef struct {
	const Queue *queue;
	CodeReader *readers[SIDE_COUNT];
	Prover *prover;
} Worker;

static FrameRequest request_for(const Worker *worker, const Entry *entry, const Proof *proof,
				Side side)
{
	return (FrameRequest){worker->queue->pairing->images[side],
			      worker->readers[side],
			      worker->queue->tables[side],
			      &proof->flow,
			      side,
			      .entry = entry->addresses[side]};
}

static bool has_new_flaw(const Pairing *pairing, const FrameSurvey *before,
			 const FrameSurvey *after)
{
	g_autoptr(GHashTable) excuses = frame_survey_excuses(before);
	for (guint i = 0; i < after->flaws->len; i++)
		if (!frame_flaw_is_excused(&g_array_index(after->flaws, FrameFlaw, i), excuses,
					   pairing))
			return true;
	return false;
}

static GArray *fragments_of(const FrameWalk *walk)
{
	GArray *fragments = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	for (guint i = 1; i < walk->parts->len; i++)
		g_array_append_val(fragments, g_array_index(walk->parts, FramePart, i).address);
	return fragments;
}

/* The proof is the dearest step, and only tells where jumps through tables lead. */
static Result derive_function(const Worker *worker, const FunctionPair *function, Proof *proof)
{
	const Pairing *pairing = worker->queue->pairing;
	const Routine *routine = function->routines[SIDE_INPUT];
	const Entry *entry = pairing_entry(pairing, SIDE_INPUT, routine->address);
	FrameEntry original;
	bool is_for_debugger = false;
	if (!entry ||
	    !frame_find_original(pairing->images[SIDE_INPUT],
				 exception_tables_frames(worker->queue->tables[SIDE_INPUT]),
				 routine, &original, &is_for_debugger))
		return (Result){0};

	FrameRequest request = request_for(worker, entry, proof, SIDE_OUTPUT);
	g_autoptr(FrameSurvey) after = frame_survey(request, FRAMES_AT_RUN_TIME);
	if (after && after->walk->needs_flow) {
		*proof = prover_prove(worker->prover, function);
		request = request_for(worker, entry, proof, SIDE_OUTPUT);
		frame_survey_free(after);
		after = frame_survey(request, FRAMES_AT_RUN_TIME);
	}
	Result result = {.fragments = after ? fragments_of(after->walk) : NULL};
	if (!after || !after->flaws->len)
		return result;

	g_autoptr(FrameSurvey) before =
		frame_survey(request_for(worker, entry, proof, SIDE_INPUT),
			     is_for_debugger ? FRAMES_FOR_DEBUGGER : FRAMES_AT_RUN_TIME);
	if (before && has_new_flaw(pairing, before, after))
		result.entries = frame_derive(&request, after->walk);
	return result;
}

static gpointer work(gpointer data)
{
	Queue *queue = data;
	const Pairing *pairing = queue->pairing;
	g_autoptr(CodeReader) before = code_reader_of_side(pairing, SIDE_INPUT);
	g_autoptr(CodeReader) after = code_reader_of_side(pairing, SIDE_OUTPUT);
	Worker worker = {queue, {before, after}, NULL};
	g_autoptr(Prover) prover = prover_new(queue->basis, worker.readers, false);
	worker.prover = prover;

	for (guint index;
	     (index = (guint)g_atomic_int_add(&queue->next, 1)) < pairing->functions->len;) {
		const FunctionPair *function = pairing_function(pairing, index);
		if (!function->is_rewritten)
			continue;
		Proof proof = {0};
		g_array_index(queue->results, Result, index) =
			derive_function(&worker, function, &proof);
		proof_clear(&proof);
		code_reader_forget(before);
		code_reader_forget(after);
	}
	return NULL;
}

static void clear_result(gpointer data)
{
	Result *result = data;
	g_clear_pointer(&result->entries, g_array_unref);
	g_clear_pointer(&result->fragments, g_array_unref);
}

static GArray *derive_all(const Pairing *pairing, unsigned threads)
{
	g_autoptr(ExceptionTables) before = exception_tables_read(pairing->images[SIDE_INPUT]);
	g_autoptr(ExceptionTables) after = exception_tables_read(pairing->images[SIDE_OUTPUT]);
	g_autoptr(ProofBasis) basis =
		proof_basis_new(pairing, (const ExceptionTables *[]){before, after});
	Queue queue = {
		pairing, {before, after}, basis, g_array_new(FALSE, TRUE, sizeof(Result)), 0};
	g_array_set_clear_func(queue.results, clear_result);
	g_array_set_size(queue.results, pairing->functions->len);

	threads_run(threads, work, &queue);
	return queue.results;
}

/* NULL when the function leaves the rules there as they are. */
static const NewEntry *entry_at(const Result *result, uint64_t address)
{
	for (guint i = 0; result->entries && i < result->entries->len; i++) {
		const NewEntry *new = &g_array_index(result->entries, NewEntry, i);
		if (address - new->entry.address < new->entry.size)
			return new;
	}
	return NULL;
}

static bool have_one_program(const NewEntry *a, const NewEntry *b)
{
	if (!a || !b)
		return a == b;
	guint size = a->program->len;
	return size == b->program->len &&
	       (!size || !memcmp(a->program->data, b->program->data, size));
}

/* -icf can give one fragment to functions with different frames. No rules are right for both. */
static GHashTable *disputed_entries(const GArray *results)
{
	GHashTable *disputed = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) firsts = g_hash_table_new(NULL, NULL);
	for (guint i = 0; i < results->len; i++) {
		Result *result = &g_array_index(results, Result, i);
		for (guint f = 0; result->fragments && f < result->fragments->len; f++) {
			uint64_t address = g_array_index(result->fragments, uint64_t, f);
			const Result *first =
				g_hash_table_lookup(firsts, (gpointer)(uintptr_t)address);
			if (!first) {
				g_hash_table_insert(firsts, (gpointer)(uintptr_t)address, result);
				continue;
			}
			const NewEntry *a = entry_at(first, address),
				       *b = entry_at(result, address);
			if (!have_one_program(a, b))
				g_hash_table_add(disputed,
						 (gpointer)(uintptr_t)(a ? a : b)->entry.address);
		}
	}
	return disputed;
}

/* By address. Of those for the same code, as folded functions give, only the first. */
static GArray *gather(const GArray *results, unsigned *functions)
{
	g_autoptr(GHashTable) disputed = disputed_entries(results);
	GArray *entries = g_array_new(FALSE, FALSE, sizeof(NewEntry));
	for (guint i = 0; i < results->len; i++) {
		const GArray *own = g_array_index(results, Result, i).entries;
		guint before = entries->len;
		for (guint e = 0; own && e < own->len; e++) {
			const NewEntry *new = &g_array_index(own, NewEntry, e);
			if (!g_hash_table_contains(disputed,
						   (gpointer)(uintptr_t) new->entry.address))
				g_array_append_vals(entries, new, 1);
		}
		*functions += entries->len > before;
	}
	g_array_sort(entries, compare_leading_addresses);

	guint kept = 0;
	uint64_t end = 0;
	for (guint i = 0; i < entries->len; i++) {
		NewEntry new = g_array_index(entries, NewEntry, i);
		if (new.entry.address < end)
			continue;
		end = new.entry.address + new.entry.size;
		g_array_index(entries, NewEntry, kept++) = new;
	}
	return g_array_set_size(entries, kept);
}

static bool has_wrong_rules(const Verification *verification)
{
	for (guint i = 0; i < verification->defects->len; i++) {
		DefectKind kind = verification_defect(verification, i)->kind;
		if (output_mend_for(kind) == &unwind_mend &&
		    g_str_equal(defect_traits(kind)->check, "unwind"))
			return true;
	}
	return false;
}

static char *apply(Mender *mender)
{
	g_autoptr(Pairing) pairing = pairing_new(mender->input, mender->output);
	if (!pairing || !pairing->has_symbols)
		return NULL;

	unsigned count = 0;
	const Machine *machine = pairing->images[SIDE_INPUT]->machine;
	g_autoptr(GArray) results = machine && machine == pairing->images[SIDE_OUTPUT]->machine &&
						    has_wrong_rules(mender->request->verification)
					    ? derive_all(pairing, mender->request->threads)
					    : g_array_new(FALSE, FALSE, sizeof(Result));
	g_autoptr(GArray) entries = gather(results, &count);
	Registration registration = frame_registration(pairing);
	g_autoptr(GPtrArray) programs =
		g_ptr_array_new_with_free_func((GDestroyNotify)g_byte_array_unref);
	unsigned tables = exception_tables_mend(mender, pairing, entries, programs);
	if ((!count && !tables && !registration.misleads) ||
	    !frame_section_rewrite(mender->edit, pairing->images[SIDE_OUTPUT], entries,
				   registration.misleads))
		return NULL;
	/* The unwinder takes a table that starts with its end mark for none, and then uses the
	 * index. */
	if (registration.is_overwritten && registration.table)
		elf_edit_patch_loaded(mender->edit, registration.table, &(uint32_t){0},
				      sizeof(uint32_t));

	g_autoptr(Strings) deeds = strings_new();
	if (count)
		strings_addf(deeds, "rewrote the unwind rules of %u function%s", count,
			     plural(count));
	if (tables)
		strings_addf(deeds, "rewrote %u exception table%s", tables, plural(tables));
	if (registration.misleads)
		strings_add(deeds, "led the unwinder to the new rules by .eh_frame_hdr");
	return strings_join(deeds, ", and ");
}

const OutputMend unwind_mend = {"unwind", "unwind rules", PART_UNWIND | PART_HEADERS,
				.apply = apply};
