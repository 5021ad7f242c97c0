/* Passes on what a real run of BOLT prints and logs, as if boltguard were not there. */
#pragma once

#include "bolt/log.h"

typedef struct {
	bool shows_output;    /* Otherwise only the log is passed on. */
	bool stdout_is_taken; /* Everything goes to standard error. */
	const char *log_file; /* Receives STREAM_LOG; or NULL. */
	/* Each of the one is shown as its like in the other. */
	const Strings *private_paths, *public_paths;
} PassthroughSpec;

typedef struct Passthrough Passthrough;

/* The spec's texts must last. */
Passthrough *passthrough_new(const PassthroughSpec *spec);

/* Two pipes would lose the order of lines that go to one place. */
bool passthrough_needs_two_pipes(const Passthrough *passthrough);

/* `log` has read the bytes already. */
void passthrough_write(Passthrough *passthrough, const Log *log, Stream stream, const char *bytes,
		       size_t size);

/* Writes what was held, or only its start if it was a flood, and frees it. */
void passthrough_finish(Passthrough *passthrough, const Log *log);
