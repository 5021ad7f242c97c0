/* Writes an exception table anew. */
#pragma once

#include "analysis/unwind/exceptions.h"

/*
 * Appends a table for an entry's code to `bytes`, which are to be loaded at `address`. It says what
 * the old one does, or lets all pass if there is none; but it leaves out the `gaps`, which are
 * Spans in order, so that an exception from them ends the program. False when it cannot be written.
 */
bool exception_table_write(const Image *image, const FrameEntry *entry, const GArray *gaps,
			   uint64_t address, GByteArray *bytes);
