/* AArch64's loads and stores. */
#include "analysis/arch/aarch64/decode.h"
#include "support/hash.h"

typedef struct {
	Memory memory;
	bool is_load, is_vector, extends_sign;
	uint8_t registers[2], count;
} Transfer;

static void describe_transfer(const Transfer *transfer, uint32_t word, Instruction *instruction)
{
	*(transfer->is_load ? &instruction->load : &instruction->store) = transfer->memory;
	instruction->kind = transfer->extends_sign ? INSTRUCTION_COMPUTE
			    : transfer->is_load	   ? INSTRUCTION_LOAD
						   : INSTRUCTION_STORE;
	if (transfer->extends_sign) {
		instruction->operation =
			hash_pair(transfer->memory.size,
				  field(word, 22, 1) & (transfer->count == 1) & field(word, 29, 1));
		instruction->load.size *= transfer->count;
		instruction_read(instruction, OPERAND_LOADED, WHOLE);
	}

	uint8_t size = MIN(transfer->memory.size, WHOLE);
	for (unsigned i = 0; i < transfer->count; i++) {
		uint8_t reg = transfer->registers[i];
		if (transfer->is_vector)
			(transfer->is_load ? instruction_write
					   : instruction_read)(instruction, VECTORS + reg, WHOLE);
		else if (transfer->is_load)
			write_general(instruction, reg, WHOLE);
		else
			read_general(instruction, reg, size);
	}
}

/* `mode` is 1 for an update after the access, and 3 for one before it. */
static void set_offset(Transfer *transfer, int64_t offset, unsigned mode, Instruction *instruction)
{
	transfer->memory.displacement = mode == 1 ? 0 : offset;
	if (mode % 2 == 0)
		return;
	instruction->update.reg = instruction->update.from = transfer->memory.base;
	instruction->update.step = (int16_t)offset;
}

static void describe_pair(uint32_t word, Instruction *instruction)
{
	unsigned variant = field(word, 30, 2);
	bool is_vector = field(word, 26, 1);
	uint8_t size = (uint8_t)(4U << (is_vector ? variant : variant / 2));
	Transfer transfer = {{.base = rn(word), .index = NO_REGISTER, .size = size},
			     field(word, 22, 1),
			     is_vector,
			     !is_vector && variant == 1 && field(word, 22, 1),
			     {rd(word), ra(word)},
			     2};
	set_offset(&transfer, signed_field(word, 15, 7) * size, field(word, 23, 2), instruction);
	describe_transfer(&transfer, word, instruction);
}

static void describe_literal(uint32_t word, Instruction *instruction)
{
	unsigned variant = field(word, 30, 2);
	bool is_vector = field(word, 26, 1), is_signed = !is_vector && variant == 2;
	Transfer transfer = {{(int64_t)instruction->address + signed_field(word, 5, 19) * WORD,
			      NO_REGISTER, NO_REGISTER,
			      .size = (uint8_t)(is_signed ? 4 : 4U << variant),
			      .is_relative = true},
			     true,
			     is_vector,
			     is_signed,
			     {rd(word)},
			     1};
	if (variant == 3) /* A prefetch. */
		instruction->kind = INSTRUCTION_NOTHING;
	else
		describe_transfer(&transfer, word, instruction);
}

static void describe_single(uint32_t word, Instruction *instruction)
{
	enum { SHIFTS_WHOLE_INDEX = 3 };
	unsigned variant = field(word, 22, 2);
	bool is_vector = field(word, 26, 1);
	uint8_t size = (uint8_t)(is_vector && variant >= 2 ? 16 : 1U << field(word, 30, 2));
	Transfer transfer = {{.base = rn(word), .index = NO_REGISTER, .size = size},
			     is_vector ? variant & 1 : variant != 0,
			     is_vector,
			     !is_vector && variant >= 2,
			     {rd(word)},
			     1};
	if (field(word, 24, 1)) {
		transfer.memory.displacement = field(word, 10, 12) * (int64_t)size;
	} else if (!field(word, 21, 1)) {
		set_offset(&transfer, signed_field(word, 12, 9), field(word, 10, 2), instruction);
	} else {
		transfer.memory.index = rm(word) == ZERO_REGISTER ? NO_REGISTER : rm(word);
		transfer.memory.scale = field(word, 12, 1) ? size : 1;
		transfer.memory.flavor = (uint8_t)(field(word, 13, 3) ^ SHIFTS_WHOLE_INDEX);
	}
	describe_transfer(&transfer, word, instruction);
	if (transfer.extends_sign && size == WHOLE) { /* A prefetch, which loads no register. */
		instruction->kind = INSTRUCTION_EFFECT;
		instruction->write_count = 0;
	}
}

/* Atomics, vector structures, SVE and the system: whatever a field names may change. */
void aarch64_describe_effect(uint32_t word, Instruction *instruction, bool writes_vectors)
{
	instruction->kind = INSTRUCTION_EFFECT;
	instruction_read(instruction, rn(word), WHOLE);
	read_general(instruction, rm(word), WHOLE);
	read_general(instruction, ra(word), WHOLE);
	read_general(instruction, rd(word), WHOLE);
	for (unsigned i = 0; writes_vectors && i < 4; i++) {
		instruction_read(instruction, VECTORS + (rd(word) + i) % 32, WHOLE);
		instruction_write(instruction, VECTORS + (rd(word) + i) % 32, WHOLE);
	}
}

void aarch64_describe_access(uint32_t word, Instruction *instruction)
{
	bool is_single = field(word, 27, 3) == 7 &&
			 (field(word, 24, 1) || !field(word, 21, 1) || field(word, 10, 2) == 2);
	if (field(word, 27, 3) == 5) {
		describe_pair(word, instruction);
	} else if (field(word, 27, 3) == 3 && !field(word, 24, 2)) {
		describe_literal(word, instruction);
	} else if (is_single) {
		describe_single(word, instruction);
	} else if (field(word, 26, 1)) {
		aarch64_describe_effect(word, instruction, true);
		if (field(word, 23, 1))
			instruction_write(instruction, rn(word), WHOLE);
	} else {
		bool is_exclusive = field(word, 24, 6) == 8, is_load = field(word, 22, 1);
		aarch64_describe_effect(word, instruction, false);
		if (!is_exclusive || is_load)
			write_general(instruction, rd(word), WHOLE);
		if (is_exclusive) {
			write_general(instruction, rm(word), WHOLE);
			write_general(instruction, ra(word), WHOLE);
		}
	}
}
