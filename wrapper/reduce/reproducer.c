#include "reduce/reproducer.h"

#include "run/copies.h"

Reproducer *reproducer_new(const Session *session, const Fault *fault, const Plan *plan,
			   const Strings *functions)
{
	Reproducer *reproducer = g_new(Reproducer, 1);
	*reproducer = (Reproducer){plan_without(plan, &mends_input), g_new0(Candidate, 1),
				   g_array_new(FALSE, FALSE, sizeof(uint64_t)),
				   .versions = strings_new()};
	ReducedFiles *files = &reproducer->given->files;
	files->binary = g_strdup(copies_path(session, TARGET_BINARY, plan->mends, NULL));
	if (!command_reads_traces(session->command))
		files->profile = g_strdup(copies_path(session, TARGET_PROFILE, plan->mends, NULL));
	if (files->profile && profile_format(files->profile) == PROFILE_PERF)
		g_clear_pointer(&files->profile, g_free);

	DefectKind kind = failure_defect(fault->failure);
	const Defect *defect = kind && fault->verification
				       ? verification_first_fault(fault->verification, kind, NULL)
				       : NULL;
	reproducer_take_evidence(reproducer, fault->failure, defect);
	g_autoptr(Strings) names = strings_new();
	if (defect && defect->function)
		strings_add(names, defect->function);
	strings_add_all(names, functions);
	/* A message can name a second function, such as the one that the first was folded with. */
	g_auto(GStrv) words = g_strsplit_set(defect ? defect->message : "", " ,:+", -1);
	for (char **word = words; *word; word++) {
		strings_add(names, *word);
		strings_addf(names, "%s/1", *word);
	}
	if (session->facts && files->binary)
		drafts_locate(session, files->binary, names, reproducer->culprits);
	if (defect && defect->input_address)
		g_array_append_val(reproducer->culprits, defect->input_address);
	return reproducer;
}

void reproducer_free(Reproducer *reproducer)
{
	plan_unref(reproducer->plan);
	candidate_free(reproducer->given);
	g_array_unref(reproducer->culprits);
	failure_free(reproducer->failure);
	g_free(reproducer->defect);
	g_ptr_array_unref(reproducer->versions);
	g_free(reproducer->listing);
	remains_clear(&reproducer->remains);
	g_free(reproducer);
}

void reproducer_take_evidence(Reproducer *reproducer, const Failure *failure, const Defect *defect)
{
	/* The first has the better stack and place: a search asked BOLT for those. */
	if (!reproducer->failure)
		reproducer->failure = failure_copy(failure);
	const char *message = failure ? failure->message : NULL;
	text_set(&reproducer->failure->message, defect ? defect->message : message);
	text_set(&reproducer->failure->log, failure ? failure->log : NULL);
	if (!defect)
		return;
	GString *text = g_string_new(NULL);
	g_string_append_printf(text, "%s: %s\n", defect_id(defect->kind), defect->message);
	if (defect->before)
		g_string_append_printf(text, "  the input:  %s\n", defect->before);
	if (defect->after)
		g_string_append_printf(text, "  the output: %s\n", defect->after);
	g_free(reproducer->defect);
	reproducer->defect = g_string_free(text, FALSE);
}

void reproducer_describe(Reproducer *reproducer, const Diagnosis *diagnosis)
{
	const Session *session = diagnosis->session;
	const ReducedFiles *files = &reproducer->given->files;
	if (!session->facts || !files->binary)
		return;
	DescribeRequest request = {files->binary,
				   reproducer->is_reduced ? session->command->input : NULL, NULL,
				   reproducer->culprits};
	if (reproducer->failure->kind == KIND_BAD_OUTPUT)
		request.output =
			scheduler_run(diagnosis->scheduler,
				      (Request){&bare_run, reproducer->plan, true,
						.binary = files->binary, .profile = files->profile})
				->output;
	reproducer->listing = drafts_describe(session, &request, &reproducer->remains);
}
