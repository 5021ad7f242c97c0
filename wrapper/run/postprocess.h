/*
 * From what BOLT wrote to what may be published: check, mend, and check what the mends changed.
 * Each edit goes to a new file, so a child that is killed leaves nothing half done.
 */
#pragma once

#include "analysis/debug/split_writer.h"
#include "mend/note.h"
#include "run/trial.h"
#include "run/verifier.h"

/* Its texts must last. */
typedef struct {
	VerifyRequest checks;
	const NoteMend *note; /* NULL when the output will not be published. */
	const Strings *input_mends;
	bool is_repaired; /* It is not what the user's command gives. */
	Mending mending;
	bool removes_symbols;
	SplitPlace split_place;
	const char *scratch; /* A private path on the output's file system. */
} PostprocessSpec;

typedef struct Postprocess Postprocess;

/* `on_end` is called from supervisor_poll(), and may free it. */
Postprocess *postprocess_start(Supervisor *supervisor, const PostprocessSpec *spec,
			       void (*on_end)(void *context), void *context, GError **error);
void postprocess_cancel(Postprocess *process);

/* After the end. Sets the trial's `found` and `verification`, unless a step could not finish. */
bool postprocess_result(const Postprocess *process, Trial *trial, GError **error);

void postprocess_free(Postprocess *process);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Postprocess, postprocess_free)
