/* The fields of RV64GC's instructions. */
#pragma once

#include "analysis/arch/machine.h"

enum { ZERO, RA, SP, T0 = 5, T1, S0 = 8, S1, A0, S2 = 18, S11 = 27, T3 };

enum {
	OPCODE_LOAD = 0x03,
	OPCODE_LOAD_FP = 0x07,
	OPCODE_MISC_MEM = 0x0f,
	OPCODE_OP_IMM = 0x13,
	OPCODE_AUIPC = 0x17,
	OPCODE_OP_IMM_32 = 0x1b,
	OPCODE_STORE = 0x23,
	OPCODE_STORE_FP = 0x27,
	OPCODE_AMO = 0x2f,
	OPCODE_OP = 0x33,
	OPCODE_LUI = 0x37,
	OPCODE_OP_32 = 0x3b,
	OPCODE_MADD = 0x43,
	OPCODE_MSUB = 0x47,
	OPCODE_NMSUB = 0x4b,
	OPCODE_NMADD = 0x4f,
	OPCODE_OP_FP = 0x53,
	OPCODE_BRANCH = 0x63,
	OPCODE_JALR = 0x67,
	OPCODE_JAL = 0x6f,
	OPCODE_SYSTEM = 0x73,
};

enum { ECALL = 0x73, EBREAK = 0x100073, UNIMP = 0 };

typedef struct {
	uint32_t word; /* A compressed one is expanded, but for its immediate. */
	int64_t immediate;
	uint8_t length;
	uint8_t opcode, rd, rs1, rs2, funct3, funct7;
} Fields;

/* False when the bytes are too few. What is not known has the opcode 0 and a word that is not. */
bool riscv_read_fields(const uint8_t *bytes, size_t size, Fields *fields);

char *riscv_format(const uint8_t *bytes, size_t size, uint64_t address);
const char *riscv_general_name(unsigned number);
