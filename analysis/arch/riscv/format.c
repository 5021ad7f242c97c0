/* The text of the instructions that a defect is likely to show. Debian 12's Capstone has no RISC-V.
 */
#include <inttypes.h>

#include "analysis/arch/riscv/encoding.h"

const char *riscv_general_name(unsigned number)
{
	static const char *const names[] = {"zero", "ra", "sp",	 "gp",	"tp", "t0", "t1", "t2",
					    "s0",   "s1", "a0",	 "a1",	"a2", "a3", "a4", "a5",
					    "a6",   "a7", "s2",	 "s3",	"s4", "s5", "s6", "s7",
					    "s8",   "s9", "s10", "s11", "t3", "t4", "t5", "t6"};
	return names[number % G_N_ELEMENTS(names)];
}

char *riscv_format(const uint8_t *bytes, size_t size, uint64_t address)
{
	static const char *const branches[] = {"beq", "bne", "?",    "?",
					       "blt", "bge", "bltu", "bgeu"};
	static const char *const widths[] = {"b", "h", "w", "d", "bu", "hu", "wu", "?"};
	Fields fields;
	if (!riscv_read_fields(bytes, size, &fields))
		return NULL;
	const char *rd = riscv_general_name(fields.rd), *rs1 = riscv_general_name(fields.rs1),
		   *rs2 = riscv_general_name(fields.rs2);
	int64_t immediate = fields.immediate;
	uint64_t target = address + (uint64_t)immediate;
	switch (fields.opcode) {
	case OPCODE_LUI:
	case OPCODE_AUIPC:
		return g_strdup_printf("%s %s, 0x%x", fields.opcode == OPCODE_LUI ? "lui" : "auipc",
				       rd, (uint32_t)immediate >> 12);
	case OPCODE_JAL:
		return g_strdup_printf("jal %s, 0x%" PRIx64, rd, target);
	case OPCODE_JALR:
		return g_strdup_printf("jalr %s, %" PRId64 "(%s)", rd, immediate, rs1);
	case OPCODE_BRANCH:
		return g_strdup_printf("%s %s, %s, 0x%" PRIx64, branches[fields.funct3], rs1, rs2,
				       target);
	case OPCODE_LOAD:
		return g_strdup_printf("l%s %s, %" PRId64 "(%s)", widths[fields.funct3], rd,
				       immediate, rs1);
	case OPCODE_STORE:
		return g_strdup_printf("s%s %s, %" PRId64 "(%s)", widths[fields.funct3], rs2,
				       immediate, rs1);
	default:
		if (fields.opcode == OPCODE_OP_IMM && !fields.funct3)
			return g_strdup_printf("addi %s, %s, %" PRId64, rd, rs1, immediate);
		return g_strdup_printf(".insn 0x%0*x", 2 * fields.length,
				       fields.length == 4 ? fields.word
							  : (unsigned)(bytes[0] | bytes[1] << 8));
	}
}
