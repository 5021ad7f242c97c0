/*
 * The entries of .eh_frame and .debug_frame, found as an unwinder finds them. libdw and libdwarf
 * are not used: neither is for threads, libdwarf reads every entry before it gives one, and neither
 * tells where a function's exception table is or whether its return address is signed.
 */
#pragma once

#include "analysis/dwarf/frame_cursor.h"

typedef struct FrameTables FrameTables;

/* Reads next to nothing until it is asked. Any thread may use the result. */
FrameTables *frame_tables_new(const Image *image);
void frame_tables_free(FrameTables *tables);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FrameTables, frame_tables_free)

/* An FDE, with what its CIE says. */
typedef struct {
	uint64_t address, size; /* Of the code. */
	uint64_t place;		/* Its own address; in .debug_frame, its offset. */
	uint64_t lsda;		/* Or 0. */
	uint64_t personality;	/* Or 0. See frame_pointee(). */
	uint8_t personality_encoding, address_encoding;
	char traits[4]; /* The other letters of its augmentation: a signal frame, the B key, a
			   tagged stack. */
	uint64_t code_factor, data_factor, return_column;
	Cursor initial_program, program;

	/* Where its CIE and its pointers are stored, for whoever moves it. An absent one is 0. */
	uint64_t common_place, lsda_place, personality_place;
	uint8_t lsda_encoding;
} FrameEntry;

typedef enum {
	FRAMES_AT_RUN_TIME,  /* By the index, if PT_GNU_EH_FRAME has one; else as the next. */
	FRAMES_IN_SECTION,   /* By reading all of .eh_frame. */
	FRAMES_FOR_DEBUGGER, /* By reading all of .debug_frame. */
} FrameSource;

/* False when no readable entry covers the address. */
bool frame_tables_find(const FrameTables *tables, FrameSource source, uint64_t address,
		       FrameEntry *entry);
/* The first that covers any of the code. GCC leaves out the no-ops of -fpatchable-function-entry.
 */
bool frame_tables_find_first(const FrameTables *tables, FrameSource source, Span code,
			     FrameEntry *entry);
/* As frame_tables_find() at run time, if its last byte leads to it too: a stale row of the index
 * may hide that.
 */
bool frame_tables_find_whole(const FrameTables *tables, uint64_t address, FrameEntry *entry);
/* The same at run time, if the entry has an LSDA and a personality routine. Quick where it has not.
 */
bool frame_tables_find_handlers(const FrameTables *tables, uint64_t address, FrameEntry *entry);

/* Each FrameEntry of .eh_frame, in its order. NULL when one is unreadable. */
GArray *frame_tables_list(const FrameTables *tables);

/* The address of each entry's code. With an index, that is quick. */
GArray *frame_tables_starts(const FrameTables *tables);

/* Whether PT_GNU_EH_FRAME leads to a table that can be searched. */
bool frame_tables_have_index(const FrameTables *tables);
/* The address of the first function that the index lists out of order, or 0. */
uint64_t frame_tables_misplaced(const FrameTables *tables);

/* What a pointer names, however it is encoded: an address, or a digest of an imported name. */
uint64_t frame_pointee(const Image *image, uint64_t pointer, uint8_t encoding);
