#pragma once

#include <glib.h>

/* Runs `work` in up to `count` threads, of which the caller's is one, and waits for all. */
void threads_run(unsigned count, GThreadFunc work, gpointer data);

/* Runs `work` beside the caller, or at once if no thread can be had. */
typedef struct {
	GThread *thread;
	gpointer result;
} Future;

Future future_start(GThreadFunc work, gpointer data);
gpointer future_wait(Future *future);
