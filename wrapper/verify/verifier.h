/* Runs the table of checks in one child. A check that did not finish has not passed. */
#pragma once

#include "mend/output.h"
#include "verify/defect.h"

typedef struct {
	const char *input; /* NULL when the output is not a binary. */
	const char *output, *profile;
	const char *weighing_profile; /* By which the footprint is measured; NULL for none. */

	VerifyLevel level;
	unsigned allow;
	/* After a mend: what was found before it, which stands unless it rests on a changed part.
	 */
	const Verification *earlier;
	Parts changed;
	unsigned threads;
	/* Nothing says that BOLT made the one of the other, nor with which flags. */
	bool stands_alone;
	const Arguments *flags; /* Of the run, or NULL. The output records no @file's. */
	bool updates_debug_info;
	bool samples; /* Reads only some of the debug info, to cost no more than bare BOLT. */
	uint64_t discarded_from; /* The line from which BOLT ignored the profile, or 0. */
	double timeout;
	uint64_t memory_limit;
} VerifyRequest;

typedef struct Verifier Verifier;

/* The request's texts must last. `on_end` is called from supervisor_poll(). */
Verifier *verifier_start(Supervisor *supervisor, const VerifyRequest *request,
			 void (*on_end)(void *context), void *context, GError **error);
void verifier_cancel(Verifier *verifier);
/* After the end. Fails when the checks could not be finished. */
Verification *verifier_result(const Verifier *verifier, GError **error);
void verifier_free(Verifier *verifier);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Verifier, verifier_free)
