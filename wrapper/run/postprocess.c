#include "run/postprocess.h"

#include <stdio.h>

#include "analysis/mend/build_id.h"
#include "analysis/mend/output.h"
#include "mend/mend.h"
#include "process/call.h"
#include "support/error.h"
#include "support/files.h"

/* Why the file could not be written; the mends that did something; what they did. */
#define EDIT_ANSWER "(ayaayaay)"

struct Postprocess {
	Supervisor *supervisor;
	PostprocessSpec spec;
	void (*on_end)(void *context);
	void *context;

	Call *edit;
	Verifier *verifier;
	Verification *found, *verification; /* Of BOLT's file, and of the one in its place. */
	Strings *wanted;		    /* The mends of the edit that is under way... */
	Strings *applied, *deeds;	    /* ...and what came of them. */
	Strings *tried;
	bool goes_singly; /* Several mends did harm or nothing together. */
	bool cancelled;
	GError *error;
};

static void take_next_step(Postprocess *process);

static void end(Postprocess *process)
{
	process->on_end(process->context);
}

static GVariant *edit_answer(const GError *error, const Strings *applied, const Strings *deeds)
{
	return g_variant_new("(^ay@*@*)", error ? error->message : "", strings_to_variant(applied),
			     strings_to_variant(deeds));
}

static GVariant *write_without_our_traces(const void *data)
{
	const PostprocessSpec *spec = &((const Postprocess *)data)->spec;
	g_autoptr(GError) error = NULL;
	g_autoptr(Strings) none = strings_new();
	NoteMend note = spec->note ? *spec->note : (NoteMend){0};
	note.output = spec->scratch;
	if (mends_undo(spec->input_mends, spec->checks.input, spec->checks.output, spec->scratch,
		       &error) &&
	    spec->note && note_restore(&note, &error) && spec->is_repaired)
		build_id_renew(spec->scratch, &error);
	return edit_answer(error, none, none);
}

static GVariant *write_mended(const void *data)
{
	const Postprocess *process = data;
	const PostprocessSpec *spec = &process->spec;
	g_autoptr(GError) error = NULL;
	g_autoptr(Strings) applied = strings_new();
	g_autoptr(Strings) deeds = strings_new();
	MendRequest request = {spec->checks.input,    spec->checks.output,
			       spec->checks.threads,  spec->note ? spec->note->bolt->major : 0,
			       process->verification, spec->checks.saved_map,
			       spec->split_place};
	if (output_mends_apply(process->wanted, &request, spec->scratch, applied, deeds, &error) &&
	    applied->len && !strings_contain(applied, symbol_removal.id))
		build_id_renew(spec->scratch, &error);
	return edit_answer(error, applied, deeds);
}

static bool start_edit(Postprocess *process, GVariant *(*write)(const void *),
		       void (*on_end)(void *))
{
	const VerifyRequest *checks = &process->spec.checks;
	CallSpec spec = {write, process, EDIT_ANSWER, checks->timeout, checks->memory_limit};
	process->edit = call_start(process->supervisor, &spec, on_end, process, &process->error);
	return process->edit != NULL;
}

/* A mend that crashes has done nothing. Any other end without an answer says nothing. */
static bool finish_edit(Postprocess *process)
{
	g_autoptr(Call) call = g_steal_pointer(&process->edit);
	const CallResult *result = call_result(call);
	g_ptr_array_set_size(process->applied, 0);
	if (result->state == CALL_CRASHED && process->found)
		return !process->cancelled;
	if (!result->answer)
		return fail(&process->error, "the process that edits the output %s",
			    call_mishap(result->state));

	const char *trouble = NULL;
	g_autoptr(GVariant) applied = NULL;
	g_autoptr(GVariant) deeds = NULL;
	g_variant_get(result->answer, "(^&ay@*@*)", &trouble, &applied, &deeds);
	g_ptr_array_unref(process->applied);
	g_ptr_array_unref(process->deeds);
	process->applied = strings_from_variant(applied);
	process->deeds = strings_from_variant(deeds);
	return *trouble ? fail(&process->error, "cannot write the output: %s", trouble)
			: !process->cancelled;
}

static bool adopt_edit(Postprocess *process)
{
	return rename(process->spec.scratch, process->spec.checks.output) == 0 ||
	       fail_errno(&process->error, "cannot write the output");
}

static bool start_checks(Postprocess *process, const VerifyRequest *request, void (*on_end)(void *))
{
	process->verifier =
		verifier_start(process->supervisor, request, on_end, process, &process->error);
	return process->verifier != NULL;
}

static Verification *finish_checks(Postprocess *process)
{
	g_autoptr(Verifier) verifier = g_steal_pointer(&process->verifier);
	return process->cancelled ? NULL : verifier_result(verifier, &process->error);
}

static bool has_done_harm(const Verification *before, const Verification *after)
{
	for (guint i = 0; i < after->defects->len; i++) {
		const Defect *defect = verification_defect(after, i);
		if (defect->level == LEVEL_ERROR &&
		    !verification_has(before, defect->kind, LEVEL_ERROR))
			return true;
	}
	return after->proved < before->proved;
}

static void give_up_edit(Postprocess *process)
{
	if (process->wanted->len > 1)
		process->goes_singly = true;
	else
		strings_add_all(process->tried, process->wanted);
	if (!strings_contain(process->wanted, symbol_removal.id)) {
		take_next_step(process);
		return;
	}
	fail(&process->error,
	     "cannot remove the output's symbol table; drop -remove-symtab, and use strip");
	end(process);
}

static void on_rechecked(void *context)
{
	Postprocess *process = context;
	g_autoptr(Verification) after = finish_checks(process);
	if (after && has_done_harm(process->verification, after)) {
		give_up_edit(process);
		return;
	}
	if (!after || !adopt_edit(process)) {
		end(process);
		return;
	}

	strings_add_all(process->tried, process->wanted);
	strings_add_all(after->mends, process->verification->mends);
	strings_add_all(after->deeds, process->verification->deeds);
	if (!strings_contain(process->applied, symbol_removal.id)) {
		strings_add_all(after->mends, process->applied);
		strings_add_all(after->deeds, process->deeds);
	}
	verification_unref(process->verification);
	process->verification = g_steal_pointer(&after);
	take_next_step(process);
}

static void on_mended(void *context)
{
	Postprocess *process = context;
	bool is_finished = finish_edit(process);
	if (is_finished && !process->applied->len) {
		give_up_edit(process);
		return;
	}
	VerifyRequest request = process->spec.checks;
	request.output = process->spec.scratch;
	request.earlier = process->verification;
	request.earlier_output = process->spec.checks.output;
	for (guint i = 0; i < process->applied->len; i++)
		request.changed |= output_mend_named(process->applied->pdata[i])->writes;
	if (!is_finished || !start_checks(process, &request, on_rechecked))
		end(process);
}

static void choose_mends(Postprocess *process)
{
	const Verification *verification = process->verification;
	g_ptr_array_set_size(process->wanted, 0);
	for (guint i = 0; process->spec.mending != MENDING_OFF && i < verification->defects->len;
	     i++) {
		const OutputMend *mend = output_mend_of(verification_defect(verification, i));
		if (!mend || strings_contain(process->tried, mend->id))
			continue;
		if (mend->goes_alone) {
			g_ptr_array_set_size(process->wanted, 0);
			strings_add(process->wanted, mend->id);
			return;
		}
		if (!(process->goes_singly && process->wanted->len))
			strings_add_unique(process->wanted, mend->id);
	}
	/* Debug info is written from the proof of the code as it will stay. */
	Parts written = 0;
	for (guint i = 0; i < process->wanted->len; i++)
		written |= output_mend_named(process->wanted->pdata[i])->writes;
	guint index = 0;
	if ((written & PART_CODE) &&
	    g_ptr_array_find_with_equal_func(process->wanted, debug_info_mend.id, g_str_equal,
					     &index))
		g_ptr_array_remove_index(process->wanted, index);
}

/* What would be left if every mend did its work. */
static Verification *without_curable(const Verification *verification)
{
	Verification *rest = verification_new(verification->level);
	rest->accepts_unproved = verification->accepts_unproved;
	verification_merge(rest, verification);
	for (guint i = rest->defects->len; i-- > 0;)
		if (output_mend_of(verification_defect(rest, i)))
			g_array_remove_index(rest->defects, i);
	return rest;
}

/* A warning only while a mend can restore it, or the user has turned mends off. */
static void fault_unmended(Verification *verification)
{
	for (guint i = 0; i < verification->defects->len; i++)
		if (verification_defect(verification, i)->kind == DEFECT_GNU_STACK_CONSUMED ||
		    verification_defect(verification, i)->kind == DEFECT_TERMINATION)
			verification_defect(verification, i)->level = LEVEL_ERROR;
}

static void take_next_step(Postprocess *process)
{
	choose_mends(process);
	if (!process->wanted->len && process->spec.mending != MENDING_OFF)
		fault_unmended(process->verification);
	if (!process->wanted->len && process->spec.removes_symbols &&
	    !strings_contain(process->tried, symbol_removal.id) &&
	    !verification_fault(process->verification, DEFECT_NONE))
		strings_add(process->wanted, symbol_removal.id);
	if (!process->wanted->len || !start_edit(process, write_mended, on_mended))
		end(process);
}

static void on_checked(void *context)
{
	Postprocess *process = context;
	Mending mending = process->spec.mending;
	process->found = finish_checks(process);
	if (!process->found) {
		end(process);
		return;
	}
	g_autoptr(Verification) rest = without_curable(process->found);
	bool is_presumed = mending == MENDING_PRESUMED ||
			   (mending == MENDING_IF_ENOUGH && verification_fault(rest, DEFECT_NONE));
	process->verification = verification_ref(is_presumed ? rest : process->found);
	if (is_presumed)
		end(process);
	else
		take_next_step(process);
}

static void on_traces_removed(void *context)
{
	Postprocess *process = context;
	if (!finish_edit(process) || !adopt_edit(process) ||
	    !start_checks(process, &process->spec.checks, on_checked))
		end(process);
}

Postprocess *postprocess_start(Supervisor *supervisor, const PostprocessSpec *spec,
			       void (*on_end)(void *context), void *context, GError **error)
{
	g_autoptr(Postprocess) process = g_new(Postprocess, 1);
	*process = (Postprocess){supervisor,
				 *spec,
				 on_end,
				 context,
				 .wanted = strings_new(),
				 .applied = strings_new(),
				 .deeds = strings_new(),
				 .tried = strings_new()};
	bool has_traces = (spec->note || mends_need_undoing(spec->input_mends)) &&
			  spec->checks.input &&
			  g_file_test(spec->checks.output, G_FILE_TEST_IS_REGULAR);
	if (has_traces ? start_edit(process, write_without_our_traces, on_traces_removed)
		       : start_checks(process, &spec->checks, on_checked))
		return g_steal_pointer(&process);
	g_propagate_error(error, g_steal_pointer(&process->error));
	return NULL;
}

void postprocess_cancel(Postprocess *process)
{
	process->cancelled = true;
	if (process->edit)
		call_cancel(process->edit);
	if (process->verifier)
		verifier_cancel(process->verifier);
}

bool postprocess_result(const Postprocess *process, Trial *trial, GError **error)
{
	if (process->error)
		return fail(error, "%s", process->error->message);
	trial->found = verification_ref(process->found);
	trial->verification = verification_ref(process->verification);
	return true;
}

void postprocess_free(Postprocess *process)
{
	g_clear_pointer(&process->edit, call_free);
	g_clear_pointer(&process->verifier, verifier_free);
	g_clear_pointer(&process->found, verification_unref);
	g_clear_pointer(&process->verification, verification_unref);
	g_ptr_array_unref(process->wanted);
	g_ptr_array_unref(process->applied);
	g_ptr_array_unref(process->deeds);
	g_ptr_array_unref(process->tried);
	g_clear_error(&process->error);
	g_free(process);
}
