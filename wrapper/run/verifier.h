/* Runs the table of checks in one child. A check that did not finish has not passed. */
#pragma once

#include "analysis/verify/request.h"
#include "process/supervisor.h"

typedef struct Verifier Verifier;

/* The request's texts must last. `on_end` is called from supervisor_poll(). */
Verifier *verifier_start(Supervisor *supervisor, const VerifyRequest *request,
			 void (*on_end)(void *context), void *context, GError **error);
void verifier_cancel(Verifier *verifier);
/* After the end. Fails when the checks could not be finished. */
Verification *verifier_result(const Verifier *verifier, GError **error);
void verifier_free(Verifier *verifier);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Verifier, verifier_free)
