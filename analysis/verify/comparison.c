#include "analysis/verify/comparison.h"

#include <signal.h>
#include <stdlib.h>

#include "analysis/verify/debug_comparison.h"
#include "support/shortage.h"

struct SharedProofs {
	GMutex lock;
	GCond is_ready;
	bool is_shared;
	Proof *proofs;
};

typedef struct {
	Comparison comparison;
	GThread *thread;
	GError *error;
} Worker;

static const int crash_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
static struct sigaction earlier_actions[G_N_ELEMENTS(crash_signals)];
static void (*note_before_death)(const char *note);
static _Thread_local char place[] = {'a', 'a', '\0'};

void comparison_reads(const Comparison *comparison, Side side)
{
	place[0] = (char)('a' + (comparison->check - checks));
	place[1] = (char)('a' + side);
}

const Check *comparison_last_check(const char *note, Side *side)
{
	*side = note && note[0] && note[1] == 'a' + SIDE_OUTPUT ? SIDE_OUTPUT : SIDE_INPUT;
	const Check *check = checks;
	while (note && check[1].id && 'a' + (check - checks) != note[0])
		check++;
	return check;
}

/* The fault comes again when this returns, and then has its earlier course. */
static void note_crash(int number)
{
	shortage_check();
	if (note_before_death)
		note_before_death(place);
	for (size_t i = 0; i < G_N_ELEMENTS(crash_signals); i++)
		if (crash_signals[i] == number)
			sigaction(number, &earlier_actions[i], NULL);
}

static void add_defect(Comparison *comparison, Defect defect)
{
	Severity severity = defect_traits(defect.kind)->severity;
	g_assert(defect.level == LEVEL_ERROR ? severity <= ERROR_OR_WARNING
					     : severity >= ERROR_OR_WARNING);
	defect.rests_on = comparison->check->reads;
	verification_add(comparison->verification, &defect);
}

void comparison_report(Comparison *comparison, DefectKind kind, Level level, const char *format,
		       ...)
{
	va_list values;
	va_start(values, format);
	g_autofree char *message = g_strdup_vprintf(format, values);
	va_end(values);
	add_defect(comparison, (Defect){.kind = kind, .level = level, .message = message});
}

static char *text_at(const Pairing *pairing, const Spot *spot, Side side)
{
	const Image *image = pairing->images[side];
	if (spot->texts[side] || !image->machine || !image_is_code(image, spot->addresses[side]))
		return g_strdup(spot->texts[side]);
	return image_describe_instruction(image, spot->addresses[side]);
}

void comparison_report_at(Comparison *comparison, Spot spot, const char *format, ...)
{
	va_list values;
	va_start(values, format);
	g_autofree char *what = g_strdup_vprintf(format, values);
	va_end(values);

	const Pairing *pairing = comparison->pairing;
	const FunctionPair *function =
		spot.function
			? spot.function
			: pairing_function_at(pairing, SIDE_OUTPUT, spot.addresses[SIDE_OUTPUT]);
	g_autofree char *name = function ? image_routine_name(pairing->images[SIDE_INPUT],
							      function->routines[SIDE_INPUT])
					 : NULL;
	g_autofree char *where =
		spot.addresses[SIDE_OUTPUT] || !name
			? image_describe(pairing->images[SIDE_OUTPUT], spot.addresses[SIDE_OUTPUT])
			: g_strdup(name);
	g_autofree char *message = g_strconcat(where, ": ", what, NULL);
	g_autofree char *before = text_at(pairing, &spot, SIDE_INPUT);
	g_autofree char *after = text_at(pairing, &spot, SIDE_OUTPUT);
	add_defect(comparison,
		   (Defect){spot.kind, spot.level, name, spot.addresses[SIDE_OUTPUT], message,
			    spot.addresses[SIDE_INPUT], before, after, .source = NULL});
}

void comparison_mark_corrected(Comparison *comparison)
{
	verification_defect(comparison->verification, comparison->verification->defects->len - 1)
		->is_corrected = true;
}

void comparison_correct(Comparison *comparison, Correction correction)
{
	correction.rests_on = comparison->check->reads;
	g_array_append_val(comparison->verification->corrections, correction);
}

void comparison_share_proofs(const Comparison *comparison, Proof *proofs)
{
	SharedProofs *shared = comparison->proofs;
	g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&shared->lock);
	shared->proofs = proofs;
	shared->is_shared = true;
	g_cond_broadcast(&shared->is_ready);
}

const Proof *comparison_await_proofs(const Comparison *comparison)
{
	SharedProofs *shared = comparison->proofs;
	g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&shared->lock);
	while (comparison->pairing && !shared->is_shared)
		g_cond_wait(&shared->is_ready, &shared->lock);
	return shared->proofs;
}

static void run_check(Comparison *comparison, GError **error)
{
	comparison_reads(comparison, SIDE_OUTPUT);
	comparison->check->run(comparison, error);
}

static gpointer work(gpointer data)
{
	Worker *worker = data;
	run_check(&worker->comparison, &worker->error);
	return NULL;
}

static void run_side_by_side(const Comparison *comparison, GError **error)
{
	g_autoptr(GPtrArray) workers = g_ptr_array_new_with_free_func(g_free);
	for (const Check *check = checks; check->id; check++) {
		bool applies = (comparison->pairing || (check->traits & CHECK_BASIC)) &&
			       comparison_covers(comparison, check->reads);
		if (!applies || (check->traits & CHECK_FIRST) ||
		    (check->run == measure_footprint && comparison->request->weighs_only_faulty))
			continue;
		Worker *worker = g_new0(Worker, 1);
		worker->comparison = *comparison;
		worker->comparison.check = check;
		worker->comparison.verification = verification_new(comparison->request->level);
		worker->thread = g_thread_try_new(check->id, work, worker, NULL);
		if (!worker->thread)
			work(worker);
		g_ptr_array_add(workers, worker);
	}

	for (guint i = 0; i < workers->len; i++) {
		Worker *worker = workers->pdata[i];
		if (worker->thread)
			g_thread_join(worker->thread);
		verification_merge(comparison->verification, worker->comparison.verification);
		verification_unref(worker->comparison.verification);
		if (worker->error)
			g_propagate_error(*error ? NULL : error, worker->error);
	}
}

static int compare_levels(gconstpointer left, gconstpointer right)
{
	return (int)((const Defect *)right)->level - (int)((const Defect *)left)->level;
}

static bool needs_repair(const Verification *verification)
{
	for (guint i = 0; i < verification->defects->len; i++)
		if (verification_defect(verification, i)->level == LEVEL_ERROR &&
		    !defect_traits(verification_defect(verification, i)->kind)->mend)
			return true;
	return verification->unproved->len && !verification->accepts_unproved;
}

/* With a copy, since what it adds does not outlast it. */
static void compare_loaded(Comparison comparison, GError **error)
{
	bool is_deep = comparison.request->level != VERIFY_BASIC && comparison.input;
	g_autoptr(Pairing) pairing =
		is_deep ? pairing_new(comparison.input, comparison.output) : NULL;
	if (pairing && comparison.request->command_line)
		text_set(&pairing->command_line, comparison.request->command_line);
	SharedProofs shared = {.is_shared = !comparison_covers(&comparison, PARTS_OF_THE_PROOF)};
	comparison.pairing = pairing;
	comparison.proofs = &shared;
	InputDebugInfo input_debug = {0};
	comparison.input_debug = &input_debug;
	if (is_deep && !pairing && comparison_covers(&comparison, PARTS_OF_THE_PROOF))
		verification_add_unproved(comparison.verification, EVERY_FUNCTION,
					  "only 64-bit little-endian files are compared");
	run_side_by_side(&comparison, error);
	if (pairing && comparison.request->weighs_only_faulty && !comparison.request->earlier &&
	    needs_repair(comparison.verification))
		measure_footprint(&comparison, error);

	for (guint i = 0; pairing && shared.proofs && i < pairing->functions->len; i++)
		proof_clear(&shared.proofs[i]);
	g_free(shared.proofs);
	if (pairing && !*error)
		add_source_lines(&comparison);
	g_clear_pointer(&input_debug.audit, dwarf_audit_free);
	g_clear_pointer(&input_debug.sections, dwarf_sections_free);
}

static void keep_earlier_findings(const Comparison *comparison)
{
	const Verification *earlier = comparison->request->earlier;
	Verification *verification = comparison->verification;
	for (guint i = 0; i < earlier->defects->len; i++)
		if (!comparison_covers(comparison, verification_defect(earlier, i)->rests_on))
			verification_add(verification, verification_defect(earlier, i));
	for (guint i = 0; i < earlier->corrections->len; i++)
		if (!comparison_covers(comparison,
				       g_array_index(earlier->corrections, Correction, i).rests_on))
			g_array_append_val(verification->corrections,
					   g_array_index(earlier->corrections, Correction, i));
	if (!comparison_covers(comparison, PARTS_OF_THE_PROOF))
		verification_add_proofs(verification, earlier);
	if (!comparison_covers(comparison, PART_CODE))
		verification->footprints = earlier->footprints;
}

Verification *comparison_run(const VerifyRequest *request, GError **error)
{
	g_autoptr(Verification) verification = verification_new(request->level);
	verification->accepts_unproved = request->accepts_unproved;
	note_before_death = request->on_crash;
	Comparison comparison = {request, .check = checks, .verification = verification};
	for (size_t i = 0; i < G_N_ELEMENTS(crash_signals); i++)
		sigaction(crash_signals[i], &(struct sigaction){.sa_handler = note_crash},
			  &earlier_actions[i]);

	comparison_reads(&comparison, SIDE_OUTPUT);
	for (; (comparison.check->traits & CHECK_FIRST) && !*error && !comparison.is_over;
	     comparison.check++)
		if (request->level != VERIFY_BASIC || (comparison.check->traits & CHECK_BASIC))
			run_check(&comparison, error);
	if (!*error && !comparison.is_over)
		compare_loaded(comparison, error);

	if (request->earlier)
		keep_earlier_findings(&comparison);
	g_array_sort(verification->defects, compare_levels);
	g_clear_pointer(&comparison.input, elf_file_close);
	g_clear_pointer(&comparison.output, elf_file_close);
	return *error ? NULL : g_steal_pointer(&verification);
}
