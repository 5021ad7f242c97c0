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

void aarch64_describe_unknown(Instruction *instruction)
{
	instruction->kind = INSTRUCTION_EFFECT;
	instruction->implicit = READS_ALL | WRITES_ALL;
}

static void change_general(Instruction *instruction, uint8_t reg)
{
	if (reg != ZERO_REGISTER)
		instruction_write_part(instruction, reg);
}

/* SVE and SME: whatever a field names may change. Their predicates are part of the other state. */
void aarch64_describe_scalable(uint32_t word, Instruction *instruction)
{
	bool moves_stack = (word & 0xffa0f01f) == 0x0420501f; /* addvl and addpl */
	instruction->kind = INSTRUCTION_EFFECT;
	instruction->implicit = READS_UNSAVED | WRITES_VECTORS;
	instruction_read(instruction, rn(word), WHOLE);
	instruction_read(instruction, rm(word), WHOLE);
	read_general(instruction, rd(word), WHOLE);
	instruction_read(instruction, FLAGS, WHOLE);
	if (moves_stack)
		instruction_write(instruction, SP, WHOLE);
	else if (field(word, 31, 1) == 0)
		change_general(instruction, rd(word));
	instruction_write_part(instruction, FLAGS);
	instruction_write_part(instruction, OTHER_STATE);
}

/* ld1 to ld4, and their stores. */
static void describe_structures(uint32_t word, Instruction *instruction)
{
	instruction->kind = INSTRUCTION_EFFECT;
	instruction_read(instruction, rn(word), WHOLE);
	for (unsigned i = 0; i < 4; i++)
		if (field(word, 22, 1))
			instruction_write_part(instruction, VECTORS + (rd(word) + i) % 32);
		else
			instruction_read(instruction, VECTORS + (rd(word) + i) % 32, WHOLE);
	if (field(word, 23, 1)) {
		read_general(instruction, rm(word), WHOLE);
		instruction_write(instruction, rn(word), WHOLE);
	}
}

/* Exclusive and ordered accesses, and compare-and-swap, which may take pairs. */
static void describe_exclusive(uint32_t word, Instruction *instruction)
{
	bool is_ordered = field(word, 23, 1), is_load = field(word, 22, 1),
	     has_more = field(word, 21, 1);
	bool swaps_pair = !is_ordered && has_more && !field(word, 31, 1);
	instruction->kind = INSTRUCTION_EFFECT;
	instruction_read(instruction, rn(word), WHOLE);
	if (swaps_pair || (is_ordered && has_more)) {
		for (unsigned i = 0; i < (swaps_pair ? 2U : 1U); i++) {
			read_general(instruction, (rd(word) + i) % 32, WHOLE);
			read_general(instruction, (rm(word) + i) % 32, WHOLE);
			change_general(instruction, (rm(word) + i) % 32);
		}
		return;
	}
	(is_load ? write_general : read_general)(instruction, rd(word), WHOLE);
	if (has_more)
		(is_load ? write_general : read_general)(instruction, ra(word), WHOLE);
	if (!is_load && !is_ordered)
		write_general(instruction, rm(word), WHOLE);
}

static void describe_atomic(uint32_t word, Instruction *instruction)
{
	instruction->kind = INSTRUCTION_EFFECT;
	instruction_read(instruction, rn(word), WHOLE);
	read_general(instruction, rm(word), WHOLE);
	write_general(instruction, rd(word), WHOLE);
}

/* Of memory tags, and ordered ones with an offset. */
static void describe_tagged(uint32_t word, Instruction *instruction)
{
	instruction->kind = INSTRUCTION_EFFECT;
	instruction_read(instruction, rn(word), WHOLE);
	instruction_read(instruction, rd(word), WHOLE);
	if (!field(word, 10, 2))
		change_general(instruction, rd(word));
	if (field(word, 10, 1))
		instruction_write(instruction, rn(word), WHOLE);
}

void aarch64_describe_access(uint32_t word, Instruction *instruction)
{
	enum { WIDEST_ATOMIC = 8, ACQUIRING_LOAD = 12 };
	bool is_single = field(word, 27, 3) == 7 &&
			 (field(word, 24, 1) || !field(word, 21, 1) || field(word, 10, 2) == 2);
	bool stores_tags = (word & 0xfe400000) == 0x68000000;
	if (field(word, 27, 3) == 5 && !stores_tags && field(word, 30, 2) != 3)
		describe_pair(word, instruction);
	else if (field(word, 27, 3) == 3 && !field(word, 24, 2))
		describe_literal(word, instruction);
	else if (is_single)
		describe_single(word, instruction);
	else if ((word & 0xbe000000) == 0x0c000000)
		describe_structures(word, instruction);
	else if (field(word, 24, 6) == 8)
		describe_exclusive(word, instruction);
	else if ((word & 0x3f200c00) == 0x38200000 &&
		 (field(word, 12, 4) <= WIDEST_ATOMIC || field(word, 12, 4) == ACQUIRING_LOAD))
		describe_atomic(word, instruction);
	else if ((word & 0xff200000) == 0xd9200000 || (word & 0x3f200c00) == 0x19000000)
		describe_tagged(word, instruction);
	else
		aarch64_describe_unknown(instruction);
}
