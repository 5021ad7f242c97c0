/* One check of an output against its input. A new one is a file and a row in verifier.c. */
#pragma once

#include "analysis/elf_file.h"
#include "verify/verifier.h"

typedef struct Check Check;

/* Lives in the verifying child. */
typedef struct {
	const VerifyRequest *request;
	/* NULL until check_files() has opened them; and the input if libelf refuses it. */
	ElfFile *input, *output;

	const Check *check; /* The one that is running. */
	Verification *verification;
	bool is_over; /* The later checks have nothing to work on. */
} Comparison;

/* Fails only when the machine does: a file cannot be opened, or the disk is full. */
typedef bool CheckFunction(Comparison *comparison, GError **error);

struct Check {
	const char *id;
	CheckFunction *run;
	/* If its parser dies on the input, the input had nothing there that the output could lose.
	 */
	bool is_optional;
};

CheckFunction check_profile, check_files, check_structure, check_hardening, check_debug_info;

/* A defect of the whole file. */
void comparison_report(Comparison *comparison, const char *kind, Level level, const char *format,
		       ...) G_GNUC_PRINTF(4, 5);

/* Says which file is read next, so that a parser's death is laid at the right door. */
typedef enum { SIDE_INPUT, SIDE_OUTPUT } Side;
void comparison_reads(const Comparison *comparison, Side side);
