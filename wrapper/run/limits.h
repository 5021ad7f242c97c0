/* The time, memory and disk that a run may take. */
#pragma once

#include "run/trial.h"

/* What the runs so far have taken. */
typedef struct {
	double longest_seconds;
	uint64_t peak_bytes;
	uint64_t granted_bytes; /* The most that a run had without being ended for it. */
} Usage;

void usage_note(Usage *usage, const ChildExit *exit);

/* 0 is no limit. */
typedef struct {
	double seconds;
	uint64_t bytes;
} Limits;

Limits limits_for_bolt(const Session *session, const Usage *usage, const Trial *trial);
/* These only end a parser that runs away. */
Limits limits_for_checks(const Session *session, const Usage *usage);
/* In bytes of disk. BOLT can write padding until the disk is full. */
uint64_t limits_for_output(const Session *session);

/* A failed write may show only as a short file, or a crash on a mapped one. */
bool limits_disk_is_full(const char *folder, const char *output);
