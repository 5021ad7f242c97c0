/*
 * Runs one of our functions in a child, since parsers can die, and requires its answer: silence is
 * never taken for one. A child that is killed from outside, or refused memory or a file, is started
 * again.
 */
#pragma once

#include "process/supervisor.h"

typedef struct {
	GVariant *(*function)(const void *data);
	const void *data; /* Must last as long as the Call. */
	const char *answer_type;
	double timeout;
	uint64_t memory_limit;
} CallSpec;

typedef enum {
	CALL_RUNNING,
	CALL_ANSWERED,
	CALL_CRASHED,
	CALL_RAN_AWAY, /* Past its time or its memory. */
	CALL_LOST,     /* Cancelled, or killed every time. It says nothing about the data. */
	CALL_REFUSED,  /* The system kept memory or a file from it each time, so its answer is void.
			*/
} CallState;

/* "was killed each time": why a call that has ended has no answer. */
const char *call_mishap(CallState state);

typedef struct {
	CallState state;
	GVariant *answer;
	char *note; /* The last call_note(), or NULL. */
} CallResult;

typedef struct Call Call;

/* `on_end`, which may be NULL, is called from supervisor_poll() and may free the Call. */
Call *call_start(Supervisor *supervisor, const CallSpec *spec, void (*on_end)(void *context),
		 void *context, GError **error);
/* Waits for the end. Fails if it is lost or refused; `what` completes "the process that ...". */
Call *call_run(Supervisor *supervisor, const CallSpec *spec, const char *what, GError **error);
void call_cancel(Call *call);
const CallResult *call_result(const Call *call);
/* Only once it has ended, or the supervisor has ended all its children. */
void call_free(Call *call);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Call, call_free)

/* In the child: says what it is about to do, in case that kills it. */
void call_note(const char *note);
