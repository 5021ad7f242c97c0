/* The code of one image as straight runs of instructions, each decoded once. For one thread. */
#pragma once

#include "analysis/code/image.h"

/* From any address up to and including the next transfer, or to the end of the function. */
typedef struct Stretch {
	uint64_t address, size;
	uint64_t last, target;	/* The address of its last instruction, and where that leads. */
	const Routine *routine; /* NULL outside any function. */
	unsigned instructions;
	InstructionKind kind; /* Of the last one; INSTRUCTION_TRAP where the code just ends. */
	bool is_indirect, is_inverted;
	struct Stretch *successors[2]; /* What stretch_after() has found. */
} Stretch;

typedef struct Stretches Stretches;

/* The image must have a machine. */
Stretches *stretches_new(const Image *image);
void stretches_free(Stretches *stretches);

/* Empty where there is no instruction. */
Stretch *stretch_at(Stretches *stretches, uint64_t address);

/* At its target, or behind it. Behind a function's last instruction is an empty one. */
Stretch *stretch_after(Stretches *stretches, Stretch *stretch, bool is_taken);

static inline bool stretch_jumps_directly(const Stretch *stretch)
{
	return stretch->kind == INSTRUCTION_JUMP && !stretch->is_indirect;
}

/* Whether only a profile can tell where it leads. */
static inline bool stretch_forks(const Stretch *stretch)
{
	return stretch->kind == INSTRUCTION_BRANCH || stretch->is_indirect;
}
