/* Writes the program of an FDE: the reverse of frame_rules_read(). */
#pragma once

#include "analysis/unwind/rules.h"

typedef struct {
	const FrameEntry *entry;
	const Machine *machine;
	FrameRow initial, row; /* As the CIE leaves it, and as the bytes so far do. */
	GByteArray *bytes;     /* The caller's to free. */
	bool has_failed;       /* A row had an expression, or something else that it cannot say. */
} FrameProgram;

FrameProgram frame_program_start(const FrameEntry *entry, const Machine *machine);

/* The row holds from an address, which is not below the last one. */
void frame_program_add(FrameProgram *program, uint64_t address, const FrameRow *row);

/* For code that has no entry. Its `place` is 0, and its CIE is frame_program_common(). */
FrameEntry frame_program_blank_entry(const Machine *machine, Span code);
/* The CIE of an entry that has no place, from its version on. Returns where the personality goes.
 */
guint frame_program_common(const FrameEntry *entry, GByteArray *bytes);
