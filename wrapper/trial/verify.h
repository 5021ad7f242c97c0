/* The checks on an output that need not run it. They run in a child: parsers can die. */
#pragma once

#include "trial/invocation.h"

typedef struct {
	const Invocation *invocation;
	const char *input, *profile;
	unsigned bolt_major;
	bool is_binary;
	bool debug_info;
	bool sample_debug_info; /* For a run that must cost no more than bare BOLT's. */
	uint64_t discarded_from;
} VerifyJob;

/* Takes a VerifyJob. First restores the user's command line in the output's note. */
void verify_run(void *data);

/*
 * Reads what verify_run() printed, also if it died. Returns the defect or NULL, and adds the ids of
 * the hazards that it saw strike. Fails when the disk did.
 */
Failure *verify_read(const char *printed, Strings *warnings, GError **error);
