/* Reads what one function of the input does, by its own code. */
#pragma once

#include "analysis/code/reader.h"
#include "analysis/prove/callee.h"
#include "analysis/unwind/exceptions.h"

Callee callee_by_convention(const Machine *machine);

Summary summary_read(const Image *image, CodeReader *reader, const ExceptionTables *tables,
		     uint64_t entry);
void summary_clear(Summary *summary);
