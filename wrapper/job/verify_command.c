#include "job/verify_command.h"

#include "process/resources.h"
#include "run/verdict.h"
#include "run/verifier.h"
#include "support/clock.h"
#include "support/error.h"
#include "support/files.h"

static void note_end(void *has_ended)
{
	*(bool *)has_ended = true;
}

static Verification *compare(const VerifyRequest *request, GError **error)
{
	bool has_ended = false;
	g_autoptr(Supervisor) supervisor = supervisor_new();
	g_autoptr(Verifier) verifier =
		verifier_start(supervisor, request, note_end, &has_ended, error);
	while (verifier && !has_ended && supervisor_poll(supervisor, error))
		continue;
	supervisor_abandon_all(supervisor);
	return has_ended ? verifier_result(verifier, error) : NULL;
}

Outcome *verify_command_run(const Task *task, const Strings *words, GError **error)
{
	if (words->len != 2) {
		fail(error, "verify takes two files: boltguard verify INPUT OUTPUT");
		return NULL;
	}
	double start = now_seconds();
	VerifyRequest request = {
		.input = words->pdata[0],
		.output = words->pdata[1],
		.level = task->settings->verify,
		.accepts_unproved = task->settings->allow & ALLOW_UNPROVED,
		.accepts_folding = task->settings->allow & ALLOW_FOLDED_ADDRESSES,
		.stands_alone = true,
		.threads = task->settings->jobs ? task->settings->jobs : resources_cores(),
		/* Far above any real need: these only end a parser that runs away. */
		.timeout = 60 + file_megabytes(words->pdata[0]) + file_megabytes(words->pdata[1]),
		.memory_limit = resources_free_memory(true),
	};
	Verification *verification = compare(&request, error);
	if (!verification)
		return NULL;

	Outcome *outcome = outcome_new(task);
	g_autoptr(Failure) failure = verification_failure(verification, NULL);
	outcome->verification = verification;
	outcome->result = failure ? RESULT_FAILED : RESULT_HEALTHY;
	outcome->status = failure != NULL;
	outcome->seconds = now_seconds() - start;
	return outcome;
}
