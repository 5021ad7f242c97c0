/* What an audit of debug info finds. */
#pragma once

#include "analysis/dwarf/lines.h"

typedef enum {
	FLAW_UNIT,	   /* Its entries or its line table cannot be read to the end. */
	FLAW_REFERENCE,	   /* An attribute names no entry. */
	FLAW_OPERAND,	   /* An operand in a location expression names no entry. */
	FLAW_STRING,	   /* An offset or an index names no string. */
	FLAW_STRING_TABLE, /* An index lies outside what its header in .debug_str_offsets covers. */
	FLAW_ADDRESS,	   /* An index lies outside .debug_addr. */
	FLAW_EXPRESSION,   /* It is cut off, or has an unknown operation. */
	FLAW_LIST,	   /* A list of locations or ranges cannot be read. */
	FLAW_KIND_COUNT,
} FlawKind;

typedef struct {
	unsigned count;
	uint64_t entry, value; /* Of the first: where it is, and the offset or index at fault. */
} Flaw;

/* What no rewrite changes, as sums of hashes. */
typedef struct {
	const DwarfUnit *unit;
	uint64_t names;	    /* Of the entries. */
	uint64_t files;	    /* In which they were declared or called. */
	uint64_t constants; /* That their abbreviations hold. */
} UnitDigest;

typedef struct {
	DwarfUnits *units;
	DwarfLines *lines;
	Flaw flaws[FLAW_KIND_COUNT];
	GArray *digests; /* Of the readable units; not of type units, which a rewriter may merge. */
	bool uses_indexes; /* Into the tables of strings, addresses or lists. */
} DwarfAudit;
