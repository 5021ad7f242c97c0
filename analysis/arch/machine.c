#include "analysis/arch/machine.h"

#include <elf.h>

const Machine *machine_for(unsigned number)
{
	return number == EM_X86_64    ? &x86_64_machine
	       : number == EM_AARCH64 ? &aarch64_machine
				      : NULL;
}

/* What does not fit makes it an effect, which may read and write anything. */
static void add_operand(Instruction *instruction, Operand *operands, uint8_t *count,
			Operand operand)
{
	for (unsigned i = 2; i < *count; i++)
		if (operands[i].reg == operand.reg && operands[i].size == operand.size)
			return;
	if (*count < MOST_OPERANDS)
		operands[(*count)++] = operand;
	else
		instruction->kind = INSTRUCTION_EFFECT;
}

void instruction_read(Instruction *instruction, uint8_t reg, uint8_t size)
{
	add_operand(instruction, instruction->reads, &instruction->read_count,
		    (Operand){reg, size});
}

void instruction_write(Instruction *instruction, uint8_t reg, uint8_t size)
{
	add_operand(instruction, instruction->writes, &instruction->write_count,
		    (Operand){reg, size});
}
