#include "analysis/arch/machine.h"

#include <elf.h>

#define BIT(n) ((RegisterSet)1 << (n))
#define BITS_4(n) BIT(n), BIT((n) + 1), BIT((n) + 2), BIT((n) + 3)
#define BITS_16(n) BITS_4(n), BITS_4((n) + 4), BITS_4((n) + 8), BITS_4((n) + 12)
G_STATIC_ASSERT(REGISTER_LIMIT == 66);
const RegisterSet register_bits[NO_REGISTER + 1] = {BITS_16(0),	 BITS_16(16), BITS_16(32),
						    BITS_16(48), BIT(64),     BIT(65)};

const Machine *machine_for(unsigned number)
{
	return number == EM_X86_64    ? &x86_64_machine
	       : number == EM_AARCH64 ? &aarch64_machine
	       : number == EM_RISCV   ? &riscv_machine
				      : NULL;
}

RegisterSet machine_registers(const Machine *machine, Role role)
{
	RegisterSet set = 0;
	for (unsigned reg = 0; reg < machine->register_count; reg++)
		set |= machine->role(reg) == role ? register_bit(reg) : 0;
	return set;
}

/* What does not fit lets the instruction read and write anything. */
static void add_operand(Instruction *instruction, Operand *operands, uint8_t *count,
			Operand operand)
{
	if (*count < MOST_OPERANDS)
		operands[(*count)++] = operand;
	else
		instruction->implicit |= READS_ALL | WRITES_ALL;
}

void instruction_read(Instruction *instruction, uint8_t reg, uint8_t size)
{
	add_operand(instruction, instruction->reads, &instruction->read_count,
		    (Operand){reg, size, false});
}

void instruction_write(Instruction *instruction, uint8_t reg, uint8_t size)
{
	add_operand(instruction, instruction->writes, &instruction->write_count,
		    (Operand){reg, size, false});
}

void instruction_write_part(Instruction *instruction, uint8_t reg)
{
	add_operand(instruction, instruction->writes, &instruction->write_count,
		    (Operand){reg, WHOLE, true});
}

RegisterSet instruction_reads(const Instruction *instruction)
{
	RegisterSet set =
		register_bit(instruction->load.base) | register_bit(instruction->load.index) |
		register_bit(instruction->store.base) | register_bit(instruction->store.index);
	for (unsigned i = 0; i < instruction->read_count; i++)
		set |= register_bit(instruction->reads[i].reg);
	return set;
}

RegisterSet instruction_writes(const Instruction *instruction)
{
	RegisterSet set = register_bit(instruction->update.reg);
	for (unsigned i = 0; i < instruction->write_count; i++)
		set |= register_bit(instruction->writes[i].reg);
	return set;
}
