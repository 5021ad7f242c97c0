/* What is known about the options of BOLT and of other LLVM tools. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
	TAKES_VALUE = 1 << 0, /* The next word, unless there is a `=`. */
	IS_LIST = 1 << 1,     /* Repeats add up; otherwise the last one wins. */
	FIXED = 1 << 2,	      /* Says what the job is, so it is never dropped. */
	READS_FILE = 1 << 3,
	WRITES_FILE = 1 << 4, /* A side output, which trials redirect. */
	LITTERS = 1 << 5,     /* Writes files that cannot be redirected, so trials leave it out. */
	SKIPS_FUNCTIONS = 1 << 6,
	PICKS_FUNCTIONS = 1 << 7,
	EXACT_NAMES = 1 << 8,
	UNMEASURED = 1 << 9, /* -dyno-stats does not see what it gains. */
	INERT = 1 << 10,     /* The binary is the same without it. */
	X86_ONLY = 1 << 11,  /* It is not implemented for other machines. */
	X86_ONLY_BEFORE_20 = 1 << 12,
	KEEPS_DEBUG_INFO = 1 << 13,
	INFORMATIONAL = 1 << 14, /* BOLT prints something and exits. */
	MAIN_LAYOUT = 1 << 15,	 /* UNMEASURED, and known to bring much of the speed. */

	/* Each of BOLT's options has one class. */
	OPTIMIZATION = 1 << 16, /* For speed alone, so a repair may drop it. */
	DEMAND = 1 << 17,	/* For something other than speed, so losing it needs `allow`. */
	GATE = 1 << 18,		/* Makes BOLT refuse some inputs, and that refusal stands. */
	MODE = 1 << 19,		/* What BOLT reads, which job it does, or how. */
	BYPRODUCT = 1 << 20,	/* A side output: it prints or writes beside the code. */

	ON_BY_DEFAULT = 1 << 21,    /* To switch it off is a demand. */
	NEEDS_REWRITE = 1 << 22,    /* A copy of the input does not meet it... */
	IN_EACH_FUNCTION = 1 << 23, /* ...nor does any function that is left as it was. */
	JUDGES_THE_WHOLE = 1 << 24, /* Trials on a part of the functions leave it out. */
	BEYOND_CODE = 1 << 25,	    /* UNMEASURED, and not in the footprint of the code either. */
} FlagTraits;

typedef struct {
	const char *name;
	unsigned traits;
	const char *pass; /* As -v=1 names the pass that it turns on. */
} FlagInfo;

/* NULL for an option that is not in the table. */
const FlagInfo *bolt_flag_info(const char *name);
const FlagInfo *tool_flag_info(const char *name);

/* The long name of an alias, else the name itself. */
const char *bolt_flag_unalias(const char *name);

/* Makes `--a b` and `-a=b` one text. */
char *flag_normalize(const char *flag);

/* For the test that keeps the table sorted. */
const FlagInfo *bolt_flag_table(size_t *count);
