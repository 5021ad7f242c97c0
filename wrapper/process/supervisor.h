/* Runs children, any number at once, from one poll loop. */
#pragma once

#include <glib.h>

#include "process/child.h"

typedef struct Supervisor Supervisor;
typedef struct Child Child;

typedef enum { STREAM_OUT, STREAM_ERR, STREAM_LOG, STREAM_COUNT } Stream;

/* Called from supervisor_poll(). The Child is gone once on_exit is called. */
typedef struct {
	void (*on_output)(void *context, Stream stream, const char *bytes, size_t size);
	void (*on_exit)(void *context, const ChildExit *exit);
	void *context;
} Listener;

Supervisor *supervisor_new(void);
/* Each of these ends children at once, without telling their listeners. */
void supervisor_abandon(Supervisor *supervisor, Child *child);
void supervisor_abandon_all(Supervisor *supervisor);
void supervisor_free(Supervisor *supervisor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Supervisor, supervisor_free)

Child *supervisor_start(Supervisor *supervisor, const ChildSpec *spec, Listener listener,
			GError **error);

/* Ends a child that is no longer wanted. Its listener still hears of its exit. */
void supervisor_cancel(const Child *child);
/* The same for a child that hangs: if it is traced, its stack is taken first. */
void supervisor_halt(const Child *child);

/* Handles what has happened, waiting a moment at most. Fails once boltguard is interrupted. */
bool supervisor_poll(Supervisor *supervisor, GError **error);

/*
 * Runs one child to its end while the others go on, and returns the last `limit` bytes of its
 * standard output, which includes standard error unless the spec separates them.
 */
GString *supervisor_run(Supervisor *supervisor, const ChildSpec *spec, size_t limit,
			ChildExit *exit, GError **error);
