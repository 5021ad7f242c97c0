/* What happens when a call throws. */
#pragma once

#include "analysis/unwind/rules.h"

typedef struct ExceptionTables ExceptionTables;

/* Never fails: what is damaged shows as THROW_UNREADABLE. Any thread may use the result. */
ExceptionTables *exception_tables_read(const Image *image);
void exception_tables_free(ExceptionTables *tables);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ExceptionTables, exception_tables_free)

typedef enum {
	THROW_PASSES,	  /* There is no table, or its entry has no landing pad. */
	THROW_TERMINATES, /* The function has a table, and that does not cover the call. */
	THROW_LANDS,
	THROW_UNREADABLE,
} ThrowKind;

typedef struct {
	ThrowKind kind;
	uint64_t landing_pad;
	uint64_t actions; /* A digest, equal on both sides when the same types give the same values.
			   */
} Throw;

Throw exception_tables_at(const ExceptionTables *tables, uint64_t return_address);

typedef struct {
	uint64_t address, size;
	uint64_t landing_pad; /* Or 0. */
} CallSiteRange;

/* The CallSiteRanges of the code at an address. NULL when it has no table. */
GArray *exception_tables_sites(const ExceptionTables *tables, uint64_t address);

/* False only if no unwind rule of a call's function pops arguments. Far cheaper than its rows. */
bool exception_tables_may_pop(const ExceptionTables *tables, uint64_t return_address);

/* Those by which it finds a function's table. */
const FrameTables *exception_tables_frames(const ExceptionTables *tables);

/* Whether an entry's table counts its landing pads from address 0, which a runtime may misread. */
bool exception_tables_count_from_zero(const ExceptionTables *tables, const FrameEntry *entry);
