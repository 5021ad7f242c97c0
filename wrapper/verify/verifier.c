#include "verify/verifier.h"

#include "process/call.h"
#include "support/error.h"
#include "verify/comparison.h"

/* The reason why the checks could not be done, else the verification. */
#define ANSWER_TYPE "(aym" VERIFICATION_VARIANT ")"

struct Verifier {
	Supervisor *supervisor;
	VerifyRequest request;
	void (*on_end)(void *context);
	void *context;

	Call *call;
	unsigned left_out; /* Bits by row. */
	bool cancelled;
};

static GVariant *run_checks(const void *data)
{
	const Verifier *verifier = data;
	g_autoptr(GError) error = NULL;
	g_autoptr(Verification) verification =
		comparison_run(&verifier->request, verifier->left_out, &error);
	return g_variant_new("(^aym@" VERIFICATION_VARIANT ")", error ? error->message : "",
			     verification ? verification_to_variant(verification) : NULL);
}

static void on_call_end(void *context);

static Call *start_call(Verifier *verifier, GError **error)
{
	CallSpec spec = {run_checks, verifier, ANSWER_TYPE, verifier->request.timeout,
			 verifier->request.memory_limit};
	return call_start(verifier->supervisor, &spec, on_call_end, verifier, error);
}

static void on_call_end(void *context)
{
	Verifier *verifier = context;
	const CallResult *result = call_result(verifier->call);
	Side side;
	const Check *check = comparison_last_check(result->note, &side);
	if (result->state == CALL_CRASHED && side == SIDE_INPUT &&
	    (check->traits & CHECK_OF_DEBUG_INFO) && verifier->request.level == VERIFY_BASIC &&
	    !verifier->cancelled) {
		verifier->left_out |= 1U << (check - checks);
		Call *again = start_call(verifier, NULL);
		if (again) {
			call_free(verifier->call);
			verifier->call = again;
			return;
		}
	}
	verifier->on_end(verifier->context);
}

Verifier *verifier_start(Supervisor *supervisor, const VerifyRequest *request,
			 void (*on_end)(void *context), void *context, GError **error)
{
	g_autoptr(Verifier) verifier = g_new0(Verifier, 1);
	*verifier = (Verifier){supervisor, *request, on_end, .context = context};
	verifier->call = start_call(verifier, error);
	return verifier->call ? g_steal_pointer(&verifier) : NULL;
}

void verifier_cancel(Verifier *verifier)
{
	verifier->cancelled = true;
	call_cancel(verifier->call);
}

static Verification *unreadable_output(const Check *check, VerifyLevel level)
{
	bool in_debug_info = check->traits & CHECK_OF_DEBUG_INFO;
	Defect defect = {(char *)check->id, in_debug_info ? "debug-info" : "elf", LEVEL_ERROR,
			 .message = in_debug_info ? "the output's debug info is unreadable: its "
						    "parser dies on it"
						  : "the output is broken: its parser dies on it"};
	Verification *verification = verification_new(level);
	verification_add(verification, &defect);
	return verification;
}

Verification *verifier_result(const Verifier *verifier, GError **error)
{
	const CallResult *result = call_result(verifier->call);
	Side side;
	const Check *check = comparison_last_check(result->note, &side);
	if (result->state == CALL_CRASHED && side == SIDE_OUTPUT &&
	    (check->traits & (CHECK_FIRST | CHECK_OF_DEBUG_INFO)))
		return unreadable_output(check, verifier->request.level);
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
