/* The instructions of one image, each decoded once. For one thread. */
#pragma once

#include "analysis/elf/image.h"

typedef struct CodeReader CodeReader;

/* The image must have a machine. With `is_instrumented`, what -instrument adds is read through. */
CodeReader *code_reader_new(const Image *image, bool is_instrumented);
void code_reader_free(CodeReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CodeReader, code_reader_free)

/* NULL where there is no instruction. Valid until code_reader_forget(). */
const Instruction *code_reader_at(CodeReader *reader, uint64_t address);

/* Between functions, to bound the memory. */
void code_reader_forget(CodeReader *reader);
