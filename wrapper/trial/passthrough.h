/* Passes on what the user's own run of BOLT prints, as if boltguard were not there. */
#pragma once

#include "bolt/log.h"

typedef struct {
	int fds[STREAM_COUNT];
	const char *private_path, *public_path; /* The one is shown as the other. */
	GString *held[STREAM_COUNT];		/* Repeats that may turn out to be a flood. */
} Passthrough;

/* `stdout_is_taken` sends everything to standard error. */
void passthrough_init(Passthrough *passthrough, bool stdout_is_taken, const char *private_path,
		      const char *public_path);

/* Two pipes would lose the order of lines that go to one place. */
bool passthrough_needs_two_pipes(const Passthrough *passthrough);

/* `log` has read the bytes already. */
void passthrough_write(Passthrough *passthrough, const Log *log, Stream stream, const char *bytes,
		       size_t size);

/* Writes what was held, or only its start if it was a flood. */
void passthrough_finish(Passthrough *passthrough, const Log *log);
