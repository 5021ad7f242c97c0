/* The instructions of one image, each decoded once. For one thread. */
#pragma once

#include "analysis/code/pairing.h"

typedef struct CodeReader CodeReader;

/* The image must have a machine. */
CodeReader *code_reader_new(const Image *image);
/* In the output, a sequence that BOLT adds is read as the one instruction that it stands for. */
CodeReader *code_reader_of_side(const Pairing *pairing, Side side);
void code_reader_free(CodeReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CodeReader, code_reader_free)

/* NULL where there is no instruction. Valid until code_reader_forget(). */
const Instruction *code_reader_at(CodeReader *reader, uint64_t address);

/* The first instruction from there on that does something, within the length of any padding. */
uint64_t code_reader_past_padding(CodeReader *reader, uint64_t address);
/* The same, and through direct jumps. */
uint64_t code_reader_past_jumps(CodeReader *reader, uint64_t address);

/* Between functions, to bound the memory. */
void code_reader_forget(CodeReader *reader);
