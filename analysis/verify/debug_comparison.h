/* The checks that share one reading of all the debug info of both files. Private to verify/. */
#pragma once

#include "analysis/code/address_map.h"
#include "analysis/dwarf/audit.h"
#include "analysis/verify/check.h"

/* What check_debug_info() has read of the input, if it ran, for add_source_lines(). */
struct InputDebugInfo {
	DwarfSections *sections;
	DwarfAudit *audit;
};

typedef struct {
	Comparison *comparison;
	const DwarfAudit *audits[SIDE_COUNT];
	const AddressMap *map; /* NULL when the code is not compared. */
} DebugComparison;

/* References, strings and lists are as sound as they were, and entries keep their names. */
void compare_debug_entries(const DebugComparison *debug);
/* Entries keep their files, and instructions their files and lines. */
gpointer tally_source_lines(gpointer data); /* Of a DebugComparison. */
void report_source_lines(const DebugComparison *debug, gpointer tallies); /* Takes them. */
void compare_debug_addresses(const DebugComparison *debug);
void compare_for_dwz(const DebugComparison *debug);

/* A readable unit of the input, and the same of the output. */
typedef struct {
	const UnitDigest *digests[SIDE_COUNT];
} UnitPair;

GArray *pair_units(const DebugComparison *debug);

/* Gives defects that have an input address their `source`, as far as the input tells. */
void add_source_lines(const Comparison *comparison);
