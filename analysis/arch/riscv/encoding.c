#include "analysis/arch/riscv/encoding.h"

#include <string.h>

static uint32_t bits(uint32_t word, unsigned low, unsigned count)
{
	return word >> low & ((1U << count) - 1);
}

static int64_t extended(uint32_t value, unsigned count)
{
	int64_t sign = INT64_C(1) << (count - 1);
	return ((int64_t)value ^ sign) - sign;
}

static int64_t immediate_of(uint32_t word)
{
	switch (bits(word, 0, 7)) {
	case OPCODE_LUI:
	case OPCODE_AUIPC:
		return extended(word & ~0xfffU, 32);
	case OPCODE_STORE:
	case OPCODE_STORE_FP:
		return extended(bits(word, 25, 7) << 5 | bits(word, 7, 5), 12);
	case OPCODE_BRANCH:
		return extended(bits(word, 31, 1) << 12 | bits(word, 7, 1) << 11 |
					bits(word, 25, 6) << 5 | bits(word, 8, 4) << 1,
				13);
	case OPCODE_JAL:
		return extended(bits(word, 31, 1) << 20 | bits(word, 12, 8) << 12 |
					bits(word, 20, 1) << 11 | bits(word, 21, 10) << 1,
				21);
	default:
		return extended(bits(word, 20, 12), 12);
	}
}

static Fields with_immediate(unsigned opcode, unsigned funct3, unsigned rd, unsigned rs1,
			     int64_t immediate)
{
	return (Fields){opcode | rd << 7 | funct3 << 12 | rs1 << 15, immediate, .length = 2};
}

static Fields with_sources(unsigned opcode, unsigned funct3, unsigned rs1, unsigned rs2,
			   int64_t immediate)
{
	return (Fields){opcode | funct3 << 12 | rs1 << 15 | rs2 << 20, immediate, .length = 2};
}

static Fields with_registers(unsigned opcode, unsigned funct, unsigned rd, unsigned rs1,
			     unsigned rs2)
{
	return (Fields){opcode | rd << 7 | funct % 8 << 12 | rs1 << 15 | rs2 << 20 |
				funct / 8 << 25,
			.length = 2};
}

static Fields unknown(uint32_t half)
{
	return (Fields){half << 7, .length = 2};
}

/* `form` is 1 for a double, 2 for a word and 3 for a double word; 4 more for a store. */
static Fields load_or_store(unsigned form, unsigned reg, unsigned base, uint32_t offset)
{
	unsigned funct3 = form % 4 == 2 ? 2 : 3;
	bool is_floating = form % 4 == 1;
	return form > 4 ? with_sources(is_floating ? OPCODE_STORE_FP : OPCODE_STORE, funct3, base,
				       reg, offset)
			: with_immediate(is_floating ? OPCODE_LOAD_FP : OPCODE_LOAD, funct3, reg,
					 base, offset);
}

static Fields expand_first_quadrant(uint32_t half)
{
	unsigned form = bits(half, 13, 3), reg = S0 + bits(half, 2, 3);
	uint32_t amount = bits(half, 7, 4) << 6 | bits(half, 11, 2) << 4 | bits(half, 5, 1) << 3 |
			  bits(half, 6, 1) << 2;
	if (!form && amount)
		return with_immediate(OPCODE_OP_IMM, 0, reg, SP, amount);
	if (form % 4 == 0)
		return unknown(half);
	uint32_t rest = form % 4 == 2 ? bits(half, 5, 1) << 6 | bits(half, 6, 1) << 2
				      : bits(half, 5, 2) << 6;
	return load_or_store(form, reg, S0 + bits(half, 7, 3), bits(half, 10, 3) << 3 | rest);
}

static Fields expand_arithmetic(uint32_t half, uint32_t amount)
{
	enum { SUB = 0x100, ARITHMETIC_SHIFT = 0x400 };
	static const unsigned functs[] = {SUB, 4, 6, 7, SUB, 0};
	unsigned reg = S0 + bits(half, 7, 3), group = bits(half, 10, 2),
		 which = bits(half, 12, 1) << 2 | bits(half, 5, 2);
	if (group < 2)
		return with_immediate(OPCODE_OP_IMM, 5, reg, reg,
				      amount | group * ARITHMETIC_SHIFT);
	if (group == 2)
		return with_immediate(OPCODE_OP_IMM, 7, reg, reg, extended(amount, 6));
	return which < G_N_ELEMENTS(functs)
		       ? with_registers(which < 4 ? OPCODE_OP : OPCODE_OP_32, functs[which], reg,
					reg, S0 + bits(half, 2, 3))
		       : unknown(half);
}

static Fields expand_second_quadrant(uint32_t half)
{
	unsigned form = bits(half, 13, 3), rd = bits(half, 7, 5), top = bits(half, 12, 1);
	uint32_t amount = top << 5 | bits(half, 2, 5);
	switch (form) {
	case 0:
	case 2:
		return with_immediate(OPCODE_OP_IMM, 0, rd, form ? ZERO : rd, extended(amount, 6));
	case 1:
		return rd ? with_immediate(OPCODE_OP_IMM_32, 0, rd, rd, extended(amount, 6))
			  : unknown(half);
	case 3:
		if (!amount)
			return unknown(half);
		if (rd != SP)
			return with_immediate(OPCODE_LUI, 0, rd, 0, extended(amount << 12, 18));
		return with_immediate(
			OPCODE_OP_IMM, 0, SP, SP,
			extended(top << 9 | bits(half, 3, 2) << 7 | bits(half, 5, 1) << 6 |
					 bits(half, 2, 1) << 5 | bits(half, 6, 1) << 4,
				 10));
	case 4:
		return expand_arithmetic(half, amount);
	case 5:
		return with_immediate(
			OPCODE_JAL, 0, ZERO, 0,
			extended(top << 11 | bits(half, 8, 1) << 10 | bits(half, 9, 2) << 8 |
					 bits(half, 6, 1) << 7 | bits(half, 7, 1) << 6 |
					 bits(half, 2, 1) << 5 | bits(half, 11, 1) << 4 |
					 bits(half, 3, 3) << 1,
				 12));
	default:
		return with_sources(OPCODE_BRANCH, form % 2, S0 + bits(half, 7, 3), ZERO,
				    extended(top << 8 | bits(half, 5, 2) << 6 |
						     bits(half, 2, 1) << 5 |
						     bits(half, 10, 2) << 3 | bits(half, 3, 2) << 1,
					     9));
	}
}

static Fields expand_third_quadrant(uint32_t half)
{
	unsigned form = bits(half, 13, 3), rd = bits(half, 7, 5), rs2 = bits(half, 2, 5),
		 top = bits(half, 12, 1);
	unsigned high = form % 4 == 2 ? 2 : 3; /* The bits of an offset from the sixth up. */
	if (!form)
		return with_immediate(OPCODE_OP_IMM, 1, rd, rd, top << 5 | rs2);
	if (form > 4)
		return load_or_store(form, rs2, SP,
				     bits(half, 7, high) << 6 | bits(half, 7 + high, 6 - high)
									<< high);
	if (form < 4)
		return rd || form == 1
			       ? load_or_store(form, rd, SP,
					       bits(half, 2, high) << 6 | top << 5 |
						       bits(half, 2 + high, 5 - high) << high)
			       : unknown(half);
	if (rs2)
		return with_registers(OPCODE_OP, 0, rd, top ? rd : ZERO, rs2);
	if (rd)
		return with_immediate(OPCODE_JALR, 0, top ? RA : ZERO, rd, 0);
	return top ? (Fields){EBREAK, .length = 2} : unknown(half);
}

bool riscv_read_fields(const uint8_t *bytes, size_t size, Fields *fields)
{
	uint32_t word = 0;
	uint8_t length = size && bytes[0] % 4 == 3 ? 4 : 2;
	if (size < length || bytes[0] % 32 == 31)
		return false;
	memcpy(&word, bytes, length);
	*fields = length == 4	  ? (Fields){word, immediate_of(word), .length = length}
		  : word % 4 == 0 ? expand_first_quadrant(word)
		  : word % 4 == 1 ? expand_second_quadrant(word)
				  : expand_third_quadrant(word);
	word = fields->word;
	fields->opcode = (uint8_t)bits(word, 0, 7);
	fields->rd = (uint8_t)bits(word, 7, 5);
	fields->funct3 = (uint8_t)bits(word, 12, 3);
	fields->rs1 = (uint8_t)bits(word, 15, 5);
	fields->rs2 = (uint8_t)bits(word, 20, 5);
	fields->funct7 = (uint8_t)bits(word, 25, 7);
	return true;
}
