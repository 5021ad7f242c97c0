#include "run/verifier.h"

#include <malloc.h>

#include "analysis/verify/comparison.h"
#include "process/call.h"
#include "support/error.h"

/* The reason why the checks could not be done, else the verification. */
#define ANSWER_TYPE "(aym" VERIFICATION_VARIANT ")"

struct Verifier {
	VerifyRequest request;
	Call *call;
};

static GVariant *run_checks(const void *data)
{
	const Verifier *verifier = data;
	/* Memory that goes back to the kernel stops every thread, and the child ends soon. */
	mallopt(M_TOP_PAD, 1 << 24);
	mallopt(M_TRIM_THRESHOLD, 1 << 27);
	mallopt(M_MMAP_THRESHOLD, 1 << 25);
	g_autoptr(GError) error = NULL;
	g_autoptr(Verification) verification = comparison_run(&verifier->request, &error);
	return g_variant_new("(^aym@" VERIFICATION_VARIANT ")", error ? error->message : "",
			     verification ? verification_to_variant(verification) : NULL);
}

Verifier *verifier_start(Supervisor *supervisor, const VerifyRequest *request,
			 void (*on_end)(void *context), void *context, GError **error)
{
	g_autoptr(Verifier) verifier = g_new0(Verifier, 1);
	verifier->request = *request;
	verifier->request.on_crash = call_note;
	CallSpec spec = {run_checks, verifier, ANSWER_TYPE, request->timeout,
			 request->memory_limit};
	verifier->call = call_start(supervisor, &spec, on_end, context, error);
	return verifier->call ? g_steal_pointer(&verifier) : NULL;
}

void verifier_cancel(Verifier *verifier)
{

	call_cancel(verifier->call);
}

static Verification *unreadable_output(VerifyLevel level)
{
	Verification *verification = verification_new(level);
	verification_add(verification,
			 &(Defect){DEFECT_ELF, LEVEL_ERROR,
				   .message = "the output is broken: its parser dies on it"});
	return verification;
}

Verification *verifier_result(const Verifier *verifier, GError **error)
{
	const CallResult *result = call_result(verifier->call);
	Side side;
	const Check *check = comparison_last_check(result->note, &side);
	if (result->state == CALL_CRASHED && side == SIDE_OUTPUT && (check->traits & CHECK_FIRST))
		return unreadable_output(verifier->request.level);
	if (result->state != CALL_ANSWERED) {
		fail(error, "the output could not be verified: %s%s check %s",
		     result->note ? "the " : "a", result->note ? check->id : "",
		     call_mishap(result->state));
		return NULL;
	}

	const char *trouble = NULL;
	g_autoptr(GVariant) verification = NULL;
	g_variant_get(result->answer, "(^&aym@*)", &trouble, &verification);
	if (!verification)
		fail(error, "%s", trouble);
	return verification ? verification_from_variant(verification) : NULL;
}

void verifier_free(Verifier *verifier)
{
	g_clear_pointer(&verifier->call, call_free);
	g_free(verifier);
}
