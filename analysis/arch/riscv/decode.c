/* RV64GC, by its fields. Of any other extension, an instruction may read and write anything. */
#include "analysis/arch/riscv/encoding.h"
#include "support/hash.h"

/* The floating registers that a call keeps come first, since only those have unwind rules. */
enum { FLOATS = 32, SAVED_FLOATS = 12, OTHER_STATE = 64, REGISTER_COUNT };

static uint8_t floating(unsigned number)
{
	static const uint8_t places[] = {12, 13, 14, 15, 16, 17, 18, 19, 0,  1, 20,
					 21, 22, 23, 24, 25, 26, 27, 2,	 3,  4, 5,
					 6,  7,	 8,  9,	 10, 11, 28, 29, 30, 31};
	return FLOATS + places[number];
}

static uint8_t general(unsigned number)
{
	return number == ZERO ? NO_REGISTER : (uint8_t)number;
}

static Role role(unsigned reg)
{
	if (reg == S0 || reg == S1 || (reg >= S2 && reg <= S11) || reg - FLOATS < SAVED_FLOATS)
		return ROLE_SAVED;
	if (reg == T1 || reg == T3) /* Of tail calls and the PLT. */
		return ROLE_SCRATCH;
	return reg == SP ? ROLE_STACK : ROLE_VOLATILE;
}

static uint8_t register_of_dwarf(unsigned number)
{
	return number < FLOATS	      ? general(number)
	       : number < OTHER_STATE ? floating(number - FLOATS)
				      : NO_REGISTER;
}

static const char *register_name(unsigned reg)
{
	if (reg < FLOATS || reg >= OTHER_STATE)
		return reg < FLOATS ? riscv_general_name(reg) : "the system state";
	unsigned number = 0;
	while (floating(number) != reg)
		number++;
	g_autofree char *name = g_strdup_printf("f%u", number);
	return g_intern_string(name);
}

static void describe_unknown(const Fields *fields, Instruction *instruction)
{
	instruction->kind = INSTRUCTION_EFFECT;
	instruction->operation = hash_pair(fields->word, 0);
	instruction->implicit = READS_ALL | WRITES_ALL;
}

static void describe_access(const Fields *fields, Instruction *instruction)
{
	bool is_floating = fields->opcode == OPCODE_LOAD_FP || fields->opcode == OPCODE_STORE_FP;
	bool stores = fields->opcode >= OPCODE_STORE;
	uint8_t size = (uint8_t)(1U << fields->funct3 % 4);
	if (is_floating ? fields->funct3 - 1U > 2 : fields->funct3 > (stores ? 3 : 6)) {
		describe_unknown(fields, instruction);
		return;
	}
	*(stores ? &instruction->store : &instruction->load) =
		(Memory){fields->immediate, general(fields->rs1), NO_REGISTER, .size = size};
	instruction->kind = stores ? INSTRUCTION_STORE : INSTRUCTION_LOAD;
	if (stores) {
		instruction_read(instruction,
				 is_floating ? floating(fields->rs2) : general(fields->rs2),
				 is_floating ? WHOLE : size);
		return;
	}
	instruction_write(instruction, is_floating ? floating(fields->rd) : general(fields->rd),
			  WHOLE);
	if (size < WHOLE && fields->funct3 < 4) { /* The rest is the sign, or ones for a float. */
		instruction->kind = INSTRUCTION_COMPUTE;
		instruction->meaning = is_floating ? MEANS_OTHER : MEANS_SIGN_EXTENSION;
		instruction_read(instruction, OPERAND_LOADED, size);
	}
}

static void describe_with_immediate(const Fields *fields, Instruction *instruction)
{
	bool is_whole = fields->opcode == OPCODE_OP_IMM, adds = is_whole && !fields->funct3;
	instruction->immediate = fields->immediate;
	if (adds && !fields->rd && !fields->rs1 && !fields->immediate) {
		instruction->kind = INSTRUCTION_NOTHING;
		return;
	}
	instruction_write(instruction, general(fields->rd), WHOLE);
	if (adds && fields->rs1) {
		instruction->kind = INSTRUCTION_ADDRESS;
		instruction->load.base = fields->rs1;
		instruction->load.displacement = fields->immediate;
		instruction->immediate = 0;
		return;
	}
	if (!is_whole && !fields->funct3 && !fields->immediate) { /* sext.w */
		instruction->meaning = MEANS_SIGN_EXTENSION;
		instruction_read(instruction, general(fields->rs1), 4);
		return;
	}
	if (adds)
		instruction->kind = INSTRUCTION_COPY;
	else
		instruction_read(instruction, general(fields->rs1), WHOLE);
	instruction_read(instruction, OPERAND_IMMEDIATE, WHOLE);
	instruction->meaning = is_whole && fields->funct3 == 7 ? MEANS_CONJUNCTION : MEANS_OTHER;
}

/* An assembler may exchange the sources, or spell a move otherwise, to compress the instruction. */
static void describe_with_registers(const Fields *fields, Instruction *instruction)
{
	enum { SUB = 0x20 };
	bool is_whole = fields->opcode == OPCODE_OP, adds = !fields->funct7 && !fields->funct3;
	bool commutes = adds || (is_whole && !fields->funct7 &&
				 (fields->funct3 == 4 || fields->funct3 >= 6));
	bool exchanges = commutes && (!fields->rs1 || (fields->rs2 && fields->rs2 == fields->rd));
	uint8_t first = exchanges ? fields->rs2 : fields->rs1,
		second = exchanges ? fields->rs1 : fields->rs2;
	if (is_whole && adds && !second) {
		describe_with_immediate(
			&(Fields){.opcode = OPCODE_OP_IMM, .rd = fields->rd, .rs1 = first},
			instruction);
		return;
	}
	instruction->operation = hash_pair(instruction->operation, fields->funct7);
	instruction_read(instruction, general(first), WHOLE);
	instruction_read(instruction, general(second), WHOLE);
	instruction_write(instruction, general(fields->rd), WHOLE);
	if (is_whole && !fields->funct3 && (adds || fields->funct7 == SUB))
		instruction->meaning = adds ? MEANS_SUM : MEANS_DIFFERENCE;
}

static void describe_floating(const Fields *fields, Instruction *instruction)
{
	enum {
		COMPARE = 0x14,
		TO_INTEGER = 0x18,
		FROM_INTEGER = 0x1a,
		MOVE_OUT = 0x1c,
		MOVE_IN = 0x1e
	};
	unsigned group = fields->opcode == OPCODE_OP_FP ? fields->funct7 >> 2 : 0;
	bool reads_general = group == FROM_INTEGER || group == MOVE_IN;
	instruction->operation = hash_pair(fields->word, 1);
	instruction_read(instruction, reads_general ? general(fields->rs1) : floating(fields->rs1),
			 WHOLE);
	instruction_read(instruction, floating(fields->rs2), WHOLE);
	if (fields->opcode != OPCODE_OP_FP)
		instruction_read(instruction, floating(fields->funct7 >> 2), WHOLE);
	instruction_read(instruction, OTHER_STATE, WHOLE); /* For the mode of rounding. */
	instruction_write(instruction,
			  group == COMPARE || group == TO_INTEGER || group == MOVE_OUT
				  ? general(fields->rd)
				  : floating(fields->rd),
			  WHOLE);
	instruction_write_part(instruction, OTHER_STATE); /* The accrued exceptions. */
	if (group == MOVE_IN && fields->rs2)		  /* Zfa's constants. */
		describe_unknown(fields, instruction);
}

static void describe_branch(const Fields *fields, Instruction *instruction)
{
	bool exchanges = fields->funct3 < 2 && !fields->rs1;
	instruction->kind = INSTRUCTION_BRANCH;
	instruction->operation = hash_pair(fields->funct3 / 2, OPCODE_BRANCH);
	instruction->is_inverted = fields->funct3 % 2;
	instruction->target = instruction->address + (uint64_t)fields->immediate;
	instruction_read(instruction, general(exchanges ? fields->rs2 : fields->rs1), WHOLE);
	instruction_read(instruction, general(exchanges ? fields->rs1 : fields->rs2), WHOLE);
}

/* The PLT links through t1, and never comes back there. Millicode links through t0. */
static void describe_link(uint8_t link, Instruction *instruction)
{
	instruction->kind = link == ZERO || link == T1 ? INSTRUCTION_JUMP : INSTRUCTION_CALL;
	instruction->operation = link > RA ? link : 0;
	if (link <= RA)
		return;
	instruction->links_otherwise = link != T1;
	instruction->spoiled = link == T1 ? T1 : NO_REGISTER;
	instruction_write(instruction, link, WHOLE);
}

static void describe_indirect(const Fields *fields, Instruction *instruction)
{
	describe_link(fields->rd, instruction);
	if (!fields->rd && fields->rs1 == RA && !fields->immediate) {
		instruction->kind = INSTRUCTION_RETURN;
		return;
	}
	instruction_read(instruction, general(fields->rs1), WHOLE);
	instruction->immediate = fields->immediate;
	if (fields->immediate)
		instruction->operation =
			hash_pair(instruction->operation, (uint64_t)fields->immediate);
}

/* `call` and `tail` are two instructions or one, as the linker or BOLT has relaxed them. */
static void describe_relative(const Fields *fields, const uint8_t *rest, size_t size,
			      Instruction *instruction)
{
	uint64_t upper = instruction->address + (uint64_t)fields->immediate;
	Fields next;
	if (!fields->rd) {
		describe_unknown(fields, instruction);
	} else if (riscv_read_fields(rest, size, &next) && next.opcode == OPCODE_JALR &&
		   !next.funct3 && next.rs1 == fields->rd) {
		describe_link(next.rd, instruction);
		instruction->length += next.length;
		instruction->target = (upper + (uint64_t)next.immediate) & ~UINT64_C(1);
		if (next.rd != fields->rd)
			instruction_write(instruction, instruction->spoiled = fields->rd, WHOLE);
	} else {
		instruction->kind = INSTRUCTION_PAGE;
		instruction->page = PAGE_FROM_HERE;
		instruction->immediate = (int64_t)upper;
		instruction_write(instruction, fields->rd, WHOLE);
	}
}

/* Atomics, fences, system calls and control registers. */
static void describe_effect(const Fields *fields, Instruction *instruction)
{
	enum { COMPARE_AND_SWAP = 5 };
	instruction->kind = fields->word == EBREAK || fields->word == 0xc0001073
				    ? INSTRUCTION_TRAP
				    : INSTRUCTION_EFFECT;
	instruction->operation = hash_pair(fields->word, 0);
	if (fields->word == ECALL) {
		instruction->implicit = READS_UNSAVED;
		instruction_write_part(instruction, A0);
	} else if (fields->opcode == OPCODE_AMO && fields->funct7 >> 2 != COMPARE_AND_SWAP) {
		instruction_read(instruction, general(fields->rs1), WHOLE);
		instruction_read(instruction, general(fields->rs2), WHOLE);
		instruction_write(instruction, general(fields->rd), WHOLE);
	} else if (instruction->kind == INSTRUCTION_TRAP ||
		   (fields->opcode == OPCODE_MISC_MEM && fields->funct3 < 2)) {
		return;
	} else if (fields->opcode == OPCODE_SYSTEM && fields->funct3 % 4) {
		instruction_read(instruction, general(fields->rs1), WHOLE);
		instruction_read(instruction, OTHER_STATE, WHOLE);
		instruction_write(instruction, general(fields->rd), WHOLE);
		instruction_write_part(instruction, OTHER_STATE);
	} else {
		describe_unknown(fields, instruction);
	}
}

static bool decode(const uint8_t *bytes, size_t size, uint64_t address, Instruction *instruction)
{
	Fields fields;
	if (!riscv_read_fields(bytes, size, &fields))
		return false;
	*instruction = instruction_at(address, fields.length);
	instruction->kind = INSTRUCTION_COMPUTE;
	instruction->operation = hash_pair(fields.opcode, fields.funct3);
	switch (fields.opcode) {
	case OPCODE_LOAD:
	case OPCODE_LOAD_FP:
	case OPCODE_STORE:
	case OPCODE_STORE_FP:
		describe_access(&fields, instruction);
		break;
	case OPCODE_OP_IMM:
	case OPCODE_OP_IMM_32:
		describe_with_immediate(&fields, instruction);
		break;
	case OPCODE_OP:
	case OPCODE_OP_32:
		describe_with_registers(&fields, instruction);
		break;
	case OPCODE_MADD:
	case OPCODE_MSUB:
	case OPCODE_NMSUB:
	case OPCODE_NMADD:
	case OPCODE_OP_FP:
		describe_floating(&fields, instruction);
		break;
	case OPCODE_LUI:
		instruction->kind = INSTRUCTION_PAGE;
		instruction->page = PAGE_OR_NUMBER;
		instruction->immediate = fields.immediate;
		instruction_write(instruction, general(fields.rd), WHOLE);
		break;
	case OPCODE_AUIPC:
		describe_relative(&fields, bytes + fields.length, size - fields.length,
				  instruction);
		break;
	case OPCODE_BRANCH:
		describe_branch(&fields, instruction);
		return fields.funct3 / 2 != 1;
	case OPCODE_JAL:
		describe_link(fields.rd, instruction);
		instruction->target = address + (uint64_t)fields.immediate;
		break;
	case OPCODE_JALR:
		describe_indirect(&fields, instruction);
		return !fields.funct3;
	default:
		if (fields.word == UNIMP)
			instruction->kind = INSTRUCTION_TRAP;
		else
			describe_effect(&fields, instruction);
	}
	return true;
}

const Machine riscv_machine = {
	.register_count = REGISTER_COUNT,
	.return_code = 0x00008067,
	.return_size = 4,
	.stack_pointer = SP,
	.frame_pointer = S0,
	.link_register = RA,
	.has_short_tables = true,
	/* With gp, tp, and the static chain in t2. */
	.arguments = 0xffU << A0 | 0x98U | 0xffULL << (FLOATS + 20) | (RegisterSet)1 << OTHER_STATE,
	.results = 0x3U << A0 | 0x3ULL << (FLOATS + 20) | (RegisterSet)1 << OTHER_STATE,
	.first_arguments = {A0, A0 + 1, A0 + 2},
	.vectors = 0xffffffffULL << FLOATS,
	.role = role,
	.register_of_dwarf = register_of_dwarf,
	.register_name = register_name,
	.decode = decode,
	.format = riscv_format,
};
