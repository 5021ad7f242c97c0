/* Passes on what the user's own run of BOLT prints, as if boltguard were not there. */
#pragma once

#include "bolt/log.h"

typedef struct {
	int fds[STREAM_COUNT];
	const char *private_path, *public_path; /* The one is shown as the other. */
	GString *held[STREAM_COUNT];		/* Repeats that may turn out to be a flood. */
} Echo;

/* `stdout_is_taken` sends everything to standard error. */
void echo_init(Echo *echo, bool stdout_is_taken, const char *private_path, const char *public_path);

/* Two pipes would lose the order of lines that go to one place. */
bool echo_needs_two_pipes(const Echo *echo);

/* `log` has read the bytes already. */
void echo_write(Echo *echo, const Log *log, Stream stream, const char *bytes, size_t size);

/* Writes what was held, or only its start if it was a flood. */
void echo_finish(Echo *echo, const Log *log);
