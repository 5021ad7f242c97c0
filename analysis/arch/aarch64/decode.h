/* The registers and the fields of AArch64. Private to its decoder. */
#pragma once

#include "analysis/arch/machine.h"

enum {
	IP0 = 16,
	IP1,
	FIRST_SAVED = 19,
	FP = 29,
	LR,
	SP,
	VECTORS,
	FLAGS = VECTORS + 32,
	OTHER_STATE,
	REGISTER_COUNT
};
enum { ZERO_REGISTER = 31, WORD = 4 };

static inline uint32_t field(uint32_t word, unsigned low, unsigned width)
{
	return word >> low & ((1U << width) - 1);
}

static inline int64_t signed_field(uint32_t word, unsigned low, unsigned width)
{
	return (int64_t)(field(word, low, width) ^ 1U << (width - 1)) - (1LL << (width - 1));
}

static inline uint8_t rd(uint32_t word)
{
	return (uint8_t)field(word, 0, 5);
}

static inline uint8_t rn(uint32_t word)
{
	return (uint8_t)field(word, 5, 5);
}

static inline uint8_t ra(uint32_t word)
{
	return (uint8_t)field(word, 10, 5);
}

static inline uint8_t rm(uint32_t word)
{
	return (uint8_t)field(word, 16, 5);
}

static inline uint8_t width_of(uint32_t word)
{
	return word >> 31 ? WHOLE : 4;
}

/* For a field in which 31 is the zero register. */
static inline void read_general(Instruction *instruction, uint8_t reg, uint8_t size)
{
	instruction_read(instruction, reg == ZERO_REGISTER ? OPERAND_IMMEDIATE : reg, size);
}

static inline void write_general(Instruction *instruction, uint8_t reg, uint8_t size)
{
	instruction_write(instruction, reg == ZERO_REGISTER ? NO_REGISTER : reg, size);
}

void aarch64_describe_access(uint32_t word, Instruction *instruction);
void aarch64_describe_scalable(uint32_t word, Instruction *instruction);
void aarch64_describe_unknown(Instruction *instruction);
