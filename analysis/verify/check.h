/* One check of an output against its input. A new one is a file and a row in checks.c. */
#pragma once

#include "analysis/prove/proof.h"
#include "analysis/verify/request.h"
#include "support/error.h"

typedef struct Check Check;
typedef struct SharedProofs SharedProofs;
typedef struct InputDebugInfo InputDebugInfo;

/* Lives in the verifying child. Each thread has a copy with its own `verification`. */
typedef struct {
	const VerifyRequest *request;
	/* NULL until check_files() has opened them; and the input if libelf refuses it. libelf is
	 * not for threads: a check that is not CHECK_FIRST uses only headers, bytes and images. */
	ElfFile *input, *output;
	/* NULL at the level basic, for the first checks, and for a file of another layout. */
	const Pairing *pairing;
	SharedProofs *proofs;
	InputDebugInfo *input_debug;

	const Check *check; /* The one that is running. */
	Verification *verification;
	bool is_over; /* The later checks have nothing to work on. */
} Comparison;

/* Fails only when the machine does: a file cannot be opened, or the disk is full. */
typedef bool CheckFunction(Comparison *comparison, GError **error);

typedef enum {
	CHECK_FIRST =
		1 << 0, /* These run in turn; then all the others at once, each in a thread. */
	CHECK_BASIC = 1 << 1, /* Runs at every level. The others run only with a `pairing`. */
} CheckTraits;

struct Check {
	const char *id;
	CheckFunction *run;
	unsigned traits;
	Parts reads; /* It runs again after a mend that writes one of these. */
};

#define PARTS_OF_THE_PROOF (PART_CODE | PART_UNWIND)

/* Ends with an empty row. */
extern const Check checks[];

CheckFunction check_profile, check_files, check_structure, check_code, check_hardening,
	check_debug_info;
CheckFunction check_layout, check_symbols, check_stripping;

CheckFunction measure_footprint;

CheckFunction check_folds, check_pointers, check_labels, check_identity;

/* A check of one rewritten function, in the thread that has just walked it. */
typedef struct {
	const FunctionPair *function;
	const Proof *proof;
	CodeReader *readers[SIDE_COUNT]; /* They have most of it decoded. */
	const ExceptionTables *tables[SIDE_COUNT];
} FunctionWork;

/* For a function that a check could not finish. */
void comparison_withdraw_proof(Comparison *comparison, const FunctionWork *work,
			       const char *reason);

void check_unwind(Comparison *comparison, const FunctionWork *work);
CheckFunction check_unwind_index, check_exception_encoding;

/* Waits for check_code(). A Proof for each of the pairing's functions; all zero if not rewritten.
 */
const Proof *comparison_await_proofs(const Comparison *comparison);

bool comparison_checks_debug_info(const Comparison *comparison);

/* Whether this run has to look at any of these parts. */
static inline bool comparison_covers(const Comparison *comparison, Parts parts)
{
	return !comparison->request->earlier || (comparison->request->changed & parts);
}

/* A defect of the whole file. */
void comparison_report(Comparison *comparison, DefectKind kind, Level level, const char *format,
		       ...) G_GNUC_PRINTF(4, 5);

/* Where a defect is. What is not known is 0 or NULL. */
typedef struct {
	DefectKind kind;
	Level level;
	uint64_t addresses[SIDE_COUNT];
	const FunctionPair *function;  /* By default, the one that holds the output's address. */
	const char *texts[SIDE_COUNT]; /* By default, the instructions at the addresses. */
} Spot;

/* Puts "function+0xoffset: " before the message. */
void comparison_report_at(Comparison *comparison, Spot spot, const char *format, ...)
	G_GNUC_PRINTF(3, 4);

void comparison_correct(Comparison *comparison, Correction correction);
/* Of the defect that was reported last. */
void comparison_mark_corrected(Comparison *comparison);

/* Says which file this thread reads next, so that a parser's death is laid at the right door. */
void comparison_reads(const Comparison *comparison, Side side);
