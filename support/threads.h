#pragma once

#include <glib.h>

/* Runs `work` in up to `count` threads, of which the caller's is one, and waits for all. */
void threads_run(unsigned count, GThreadFunc work, gpointer data);
