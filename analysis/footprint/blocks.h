/* The code of one image as straight runs of instructions, each decoded once. For one thread. */
#pragma once

#include "analysis/elf/image.h"

/* From any address up to and including the next transfer, or to the end of the function. */
typedef struct Block {
	uint64_t address, size;
	uint64_t last, target;	/* The address of its last instruction, and where that leads. */
	const Routine *routine; /* NULL outside any function. */
	unsigned instructions;
	InstructionKind kind; /* Of the last one; INSTRUCTION_TRAP where the code just ends. */
	bool is_indirect, is_inverted;
	struct Block *successors[2]; /* What block_after() has found. */
	struct Fork *fork; /* In the input: the counts of its last instruction, once asked for. */
	uint64_t counterpart; /* In the output: one that its last instruction has in the input. */
} Block;

typedef struct Blocks Blocks;

/* The image must have a machine. */
Blocks *blocks_new(const Image *image);
void blocks_free(Blocks *blocks);

/* Empty where there is no instruction. */
Block *block_at(Blocks *blocks, uint64_t address);

/* At its target, or behind it. Behind a function's last instruction is an empty one. */
Block *block_after(Blocks *blocks, Block *block, bool is_taken);

static inline bool block_jumps_directly(const Block *block)
{
	return block->kind == INSTRUCTION_JUMP && !block->is_indirect;
}

/* Whether only a profile can tell where it leads. */
static inline bool block_forks(const Block *block)
{
	return block->kind == INSTRUCTION_BRANCH || block->is_indirect;
}
