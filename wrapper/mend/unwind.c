/* Rewrites the unwind rules that disagree with the code, from the code. */
#include "analysis/code/frame_flaws.h"
#include "analysis/code/frame_section.h"
#include "mend/output.h"

typedef struct {
	const Pairing *pairing;
	const ExceptionTables *tables[SIDE_COUNT];
	GPtrArray *results; /* For each function, an array of NewEntry or NULL. */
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
	return (FrameRequest){worker->queue->pairing->images[side], worker->readers[side],
			      worker->queue->tables[side], proof->edges[side],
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

/* The proof is the dearest step, and only tells where jumps through tables lead. */
static GArray *derive_function(const Worker *worker, const FunctionPair *function, Proof *proof)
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
		return NULL;

	FrameRequest request = request_for(worker, entry, proof, SIDE_OUTPUT);
	g_autoptr(FrameSurvey) after = frame_survey(request, FRAMES_AT_RUN_TIME);
	if (after && after->walk->has_indirect_jump) {
		*proof = prover_prove(worker->prover, function);
		request = request_for(worker, entry, proof, SIDE_OUTPUT);
		frame_survey_free(after);
		after = frame_survey(request, FRAMES_AT_RUN_TIME);
	}
	if (!after || !after->flaws->len)
		return NULL;

	g_autoptr(FrameSurvey) before =
		frame_survey(request_for(worker, entry, proof, SIDE_INPUT),
			     is_for_debugger ? FRAMES_FOR_DEBUGGER : FRAMES_AT_RUN_TIME);
	return before && has_new_flaw(pairing, before, after) ? frame_derive(&request, after->walk)
							      : NULL;
}

static gpointer work(gpointer data)
{
	Queue *queue = data;
	const Pairing *pairing = queue->pairing;
	g_autoptr(CodeReader) before = code_reader_new(pairing->images[SIDE_INPUT], false);
	g_autoptr(CodeReader) after =
		code_reader_new(pairing->images[SIDE_OUTPUT], pairing->is_instrumented);
	Worker worker = {queue, {before, after}, NULL};
	g_autoptr(Prover) prover = prover_new(pairing, queue->tables, worker.readers);
	worker.prover = prover;

	for (guint index;
	     (index = (guint)g_atomic_int_add(&queue->next, 1)) < pairing->functions->len;) {
		const FunctionPair *function = pairing_function(pairing, index);
		if (!function->is_rewritten)
			continue;
		Proof proof = {0};
		queue->results->pdata[index] = derive_function(&worker, function, &proof);
		proof_clear(&proof);
		code_reader_forget(before);
		code_reader_forget(after);
	}
	return NULL;
}

static void free_result(gpointer result)
{
	if (result)
		g_array_unref(result);
}

static GPtrArray *derive_all(const Pairing *pairing, unsigned threads)
{
	g_autoptr(ExceptionTables) before = exception_tables_read(pairing->images[SIDE_INPUT]);
	g_autoptr(ExceptionTables) after = exception_tables_read(pairing->images[SIDE_OUTPUT]);
	Queue queue = {pairing, {before, after}, g_ptr_array_new_with_free_func(free_result), 0};
	g_ptr_array_set_size(queue.results, (gint)pairing->functions->len);

	g_autoptr(GPtrArray) others = g_ptr_array_new();
	for (unsigned i = 1; i < threads; i++)
		g_ptr_array_add(others, g_thread_try_new("unwind", work, &queue, NULL));
	work(&queue);
	for (guint i = 0; i < others->len; i++)
		if (others->pdata[i])
			g_thread_join(others->pdata[i]);
	return queue.results;
}

static int compare_addresses(gconstpointer left, gconstpointer right)
{
	uint64_t a = ((const NewEntry *)left)->entry.address,
		 b = ((const NewEntry *)right)->entry.address;
	return (a > b) - (a < b);
}

/* Folded functions share their code. The first one's rules count, and the checks judge them. */
static GArray *gather(const GPtrArray *results, unsigned *functions)
{
	GArray *entries = g_array_new(FALSE, FALSE, sizeof(NewEntry));
	for (guint i = 0; i < results->len; i++) {
		const GArray *result = results->pdata[i];
		*functions += result != NULL;
		if (result)
			g_array_append_vals(entries, result->data, result->len);
	}
	g_array_sort(entries, compare_addresses);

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

static char *apply(const MendedOutput *files, GError **error)
{
	g_autoptr(ElfFile) input = elf_file_open(files->input, NULL);
	g_autoptr(ElfFile) output = input ? elf_file_open(files->output, NULL) : NULL;
	g_autoptr(Pairing) pairing = output ? pairing_new(input, output) : NULL;
	if (!pairing || !pairing->has_symbols || !pairing->images[SIDE_INPUT]->machine ||
	    pairing->images[SIDE_INPUT]->machine != pairing->images[SIDE_OUTPUT]->machine)
		return NULL;

	unsigned count = 0;
	g_autoptr(GPtrArray) results = derive_all(pairing, files->threads);
	g_autoptr(GArray) entries = gather(results, &count);
	if (!count ||
	    !frame_section_rewrite(files->output, pairing->images[SIDE_OUTPUT], entries, error))
		return NULL;
	return g_strdup_printf("rewrote the unwind rules of %u function%s", count,
			       count == 1 ? "" : "s");
}

const OutputMend unwind_mend = {
	"unwind",
	"rewrite the unwind rules",
	(const char *const[]){"unwind-rules", "unwind-missing", "debug-frame", NULL},
	apply,
};
