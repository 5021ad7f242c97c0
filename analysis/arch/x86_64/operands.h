/* What the files of this folder share. */
#pragma once

#include <Zydis/Zydis.h>

#include "analysis/arch/machine.h"

/* clang-format off */
enum { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11, R12, R15 = 15, VECTORS, MASKS = VECTORS + 32,
       CARRY = MASKS + 8, ZERO, OVERFLOW, OTHER_FLAGS, OTHER_STATE, REGISTER_COUNT };
/* clang-format on */

typedef struct {
	ZydisDecodedInstruction info;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
	Instruction *instruction;
} Decoded;

/* The 32 settings of the flags, as truth tables. */
#define WHEN_CARRY 0xaaaaaaaaU
#define WHEN_ZERO 0xccccccccU
#define WHEN_SIGN 0xf0f0f0f0U
#define WHEN_OVERFLOW 0xff00ff00U
#define WHEN_PARITY 0xffff0000U

/* The flags and the program counter are no operands. A high byte counts as the whole. */
Operand x86_64_operand_for(ZydisRegister name);
Memory x86_64_memory_for(const Decoded *decoded, const ZydisDecodedOperand *operand);
/* Its encoding may be shorter or longer, so an immediate counts by what it extends to. */
void x86_64_add_source(Decoded *decoded, const ZydisDecodedOperand *operand);
void x86_64_add_flags(const Decoded *decoded);
void x86_64_add_destination(Decoded *decoded, const ZydisDecodedOperand *operand);
bool x86_64_is_special(ZydisRegister name);
/* An integer operation is the same whether it takes a register, memory or an immediate. */
uint64_t x86_64_operation_of(const Decoded *decoded, bool is_on_vectors);
void x86_64_describe_generally(Decoded *decoded, InstructionKind kind, Meaning meaning);
