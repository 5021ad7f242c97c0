/* What is to be compared, and how. */
#pragma once

#include "analysis/verify/defect.h"

typedef struct {
	const char *input; /* NULL when the output is not a binary. */
	const char *output, *profile;
	const char *weighing_profile; /* By which the footprint is measured; NULL for none. */

	bool weighs_only_faulty; /* A healthy run has no plans to compare. */

	VerifyLevel level;
	bool accepts_unproved, accepts_folding;
	/* After a mend: what was found before it, which stands unless it rests on a changed part.
	 */
	const Verification *earlier;
	Parts changed;
	const char *earlier_output; /* The file that was mended. */
	const char *saved_map;	    /* A private path for the map of addresses, or NULL. */
	bool lists_all;		    /* Also the defects that one mend will cure together. */
	unsigned threads;
	/* Nothing says that BOLT made the one of the other, nor with which flags. */
	bool stands_alone;
	const char *command_line; /* Of the run, or NULL. The output records no @file's flags. */
	bool updates_debug_info;
	uint64_t discarded_from; /* The line from which BOLT ignored the profile, or 0. */
	double timeout;
	uint64_t memory_limit;
	void (*on_crash)(
		const char *note); /* Gets what comparison_last_check() reads. May be NULL. */
} VerifyRequest;
