/* Writes an exception table anew. */
#pragma once

#include "analysis/code/correction.h"
#include "analysis/unwind/exceptions.h"

/*
 * Appends a table for an entry's code to `bytes`, which are to be loaded at `address`. It says what
 * the old one does, or lets all pass if there is none; but for the `calls`, which are Corrections
 * in order. False when it cannot be written.
 */
bool exception_table_write(const Image *image, const FrameEntry *entry, const GArray *calls,
			   uint64_t address, GByteArray *bytes);
