#include "verify/verifier.h"

#include <stdlib.h>

#include "process/call.h"
#include "support/error.h"
#include "verify/check.h"

/* The reason why the checks could not be done, else the verification. */
#define ANSWER_TYPE "(ay" VERIFICATION_VARIANT ")"

static const Check checks[] = {
	{"structure", check_profile, false},	{"structure", check_files, false},
	{"structure", check_structure, false},	{"hardening", check_hardening, false},
	{"debug-info", check_debug_info, true},
};

struct Verifier {
	Supervisor *supervisor;
	VerifyRequest request;
	void (*on_end)(void *context);
	void *context;

	Call *call;
	unsigned left_out; /* Bits by row. */
	bool cancelled;
};

void comparison_report(Comparison *comparison, const char *kind, Level level, const char *format,
		       ...)
{
	va_list values;
	va_start(values, format);
	g_autofree char *message = g_strdup_vprintf(format, values);
	va_end(values);
	Defect defect = {(char *)comparison->check->id, (char *)kind, level, .message = message};
	verification_add(comparison->verification, &defect);
}

void comparison_reads(const Comparison *comparison, Side side)
{
	g_autofree char *note = g_strdup_printf("%d", (int)(comparison->check - checks) * 2 + side);
	call_note(note);
}

/* The inverse of comparison_reads(). */
static const Check *last_check(const CallResult *result, Side *side)
{
	size_t place = result->note ? strtoul(result->note, NULL, 10) : SIDE_INPUT;
	*side = place % 2;
	return &checks[place / 2 % G_N_ELEMENTS(checks)];
}

static GVariant *run_checks(const void *data)
{
	const Verifier *verifier = data;
	const VerifyRequest *request = &verifier->request;
	g_autoptr(GError) error = NULL;
	g_autoptr(Verification) verification = verification_new();
	Comparison comparison = {request, .check = checks, .verification = verification};

	comparison_reads(&comparison, SIDE_OUTPUT);
	if (request->note && !note_restore(request->note, &error))
		g_prefix_error(&error, "cannot write the output: ");
	for (size_t row = 0; row < G_N_ELEMENTS(checks) && !error && !comparison.is_over; row++) {
		comparison.check = &checks[row];
		comparison_reads(&comparison, SIDE_OUTPUT);
		if (!(verifier->left_out & 1U << row))
			checks[row].run(&comparison, &error);
	}

	g_clear_pointer(&comparison.input, elf_file_close);
	g_clear_pointer(&comparison.output, elf_file_close);
	return g_variant_new("(^ay@*)", error ? error->message : "",
			     verification_to_variant(verification));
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
	const Check *check = last_check(result, &side);
	if (result->state == CALL_CRASHED && side == SIDE_INPUT && check->is_optional &&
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

static Verification *unreadable_output(const Check *check)
{
	bool in_debug_info = check->run == check_debug_info;
	Defect defect = {(char *)check->id, in_debug_info ? "debug-info" : "elf", LEVEL_ERROR,
			 .message = in_debug_info ? "the output's debug info is unreadable: its "
						    "parser dies on it"
						  : "the output is broken: its parser dies on it"};
	Verification *verification = verification_new();
	verification_add(verification, &defect);
	return verification;
}

Verification *verifier_result(const Verifier *verifier, GError **error)
{
	static const char *const reasons[] = {
		[CALL_CRASHED] = "died on the input",
		[CALL_RAN_AWAY] = "ran out of time or memory",
		[CALL_LOST] = "was killed each time",
	};
	const CallResult *result = call_result(verifier->call);
	Side side;
	const Check *check = last_check(result, &side);
	if (result->state == CALL_CRASHED && side == SIDE_OUTPUT)
		return unreadable_output(check);
	if (result->state != CALL_ANSWERED) {
		fail(error, "the output could not be verified: the %s check %s", check->id,
		     reasons[result->state]);
		return NULL;
	}

	const char *trouble = NULL;
	g_autoptr(GVariant) verification = NULL;
	g_variant_get(result->answer, "(^&ay@*)", &trouble, &verification);
	if (*trouble)
		fail(error, "%s", trouble);
	return *trouble ? NULL : verification_from_variant(verification);
}

void verifier_free(Verifier *verifier)
{
	g_clear_pointer(&verifier->call, call_free);
	g_free(verifier);
}
