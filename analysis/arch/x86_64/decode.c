/* x86-64, through Zydis: its registers, and the instructions whose meaning the proof knows. */
#include "analysis/arch/x86_64/operands.h"
#include "support/hash.h"

static Role role(unsigned reg)
{
	if (reg == RBX || reg == RBP || (reg >= R12 && reg <= R15))
		return ROLE_SAVED;
	if (reg == R11 || (reg >= CARRY && reg <= OTHER_FLAGS))
		return ROLE_SCRATCH;
	return reg == RSP ? ROLE_STACK : ROLE_VOLATILE;
}

static uint8_t register_of_dwarf(unsigned number)
{
	static const uint8_t first[] = {RAX, RDX, RCX, RBX, RSI, RDI, RBP, RSP};
	if (number > R15)
		return NO_REGISTER;
	return number < G_N_ELEMENTS(first) ? first[number] : number;
}

static const char *register_name(unsigned reg)
{
	if (reg < VECTORS)
		return ZydisRegisterGetString(ZYDIS_REGISTER_RAX + reg);
	if (reg < MASKS)
		return ZydisRegisterGetString(ZYDIS_REGISTER_XMM0 + reg - VECTORS);
	return reg < CARRY	   ? ZydisRegisterGetString(ZYDIS_REGISTER_K0 + reg - MASKS)
	       : reg < OTHER_STATE ? "the flags"
				   : "the floating-point or system state";
}

/* NO_REGISTER unless it is a general register of 32 or 64 bits. */
static Operand wide_register(const ZydisDecodedOperand *operand)
{
	const Operand none = {.reg = NO_REGISTER};
	Operand found = operand->type == ZYDIS_OPERAND_TYPE_REGISTER
				? x86_64_operand_for(operand->reg.value)
				: none;
	return found.reg < VECTORS && found.size >= 4 ? found : none;
}

static bool is_plain(const ZydisDecodedOperand *operand)
{
	return operand->type != ZYDIS_OPERAND_TYPE_REGISTER ||
	       !x86_64_is_special(operand->reg.value);
}

/* With or without an extension by zeros. */
static void describe_move(Decoded *decoded)
{
	Instruction *instruction = decoded->instruction;
	const ZydisDecodedOperand *to = &decoded->operands[0], *from = &decoded->operands[1];
	x86_64_describe_generally(decoded, INSTRUCTION_COMPUTE, MEANS_OTHER);
	if (instruction->kind != INSTRUCTION_COMPUTE || !is_plain(from))
		return;
	if (to->type == ZYDIS_OPERAND_TYPE_MEMORY)
		instruction->kind = INSTRUCTION_STORE;
	else if (wide_register(to).size)
		instruction->kind = instruction->load.size ? INSTRUCTION_LOAD : INSTRUCTION_COPY;
	else if ((to->size == 8 || (to->size == 16 && from->size == 16)) && is_plain(to))
		instruction->meaning = MEANS_LOW_COPY;
	if (decoded->info.mnemonic == ZYDIS_MNEMONIC_MOVZX && wide_register(to).size)
		instruction->writes[0].size = 4;
}

static void describe_sign_extension(Decoded *decoded)
{
	bool is_whole =
		wide_register(&decoded->operands[0]).size && is_plain(&decoded->operands[1]);
	x86_64_describe_generally(decoded, INSTRUCTION_COMPUTE,
				  is_whole ? MEANS_SIGN_EXTENSION : MEANS_OTHER);
}

static void describe_arithmetic(Decoded *decoded, InstructionKind kind, Meaning meaning)
{
	Instruction *instruction = decoded->instruction;
	bool is_whole = is_plain(&decoded->operands[0]) && is_plain(&decoded->operands[1]);
	x86_64_describe_generally(decoded, kind, is_whole ? meaning : MEANS_OTHER);
	Operand sum = wide_register(&decoded->operands[0]);
	if (kind == INSTRUCTION_COMPARE || meaning == MEANS_CONJUNCTION || sum.size != WHOLE ||
	    decoded->operands[1].type != ZYDIS_OPERAND_TYPE_IMMEDIATE)
		return;
	instruction->kind = INSTRUCTION_ADDRESS;
	instruction->load.base = sum.reg;
	instruction->load.displacement =
		meaning == MEANS_DIFFERENCE ? -instruction->immediate : instruction->immediate;
}

static void describe_address(Decoded *decoded)
{
	Instruction *instruction = decoded->instruction;
	instruction->kind = INSTRUCTION_ADDRESS;
	instruction->load = x86_64_memory_for(decoded, &decoded->operands[1]);
	instruction->load.size = 0;
	x86_64_add_destination(decoded, &decoded->operands[0]);
}

static void describe_stack_operation(Decoded *decoded)
{
	Instruction *instruction = decoded->instruction;
	const ZydisDecodedOperand *operand = &decoded->operands[0];
	ZydisMnemonic mnemonic = decoded->info.mnemonic;
	if (decoded->info.operand_width != 64 || !is_plain(operand)) {
		x86_64_describe_generally(decoded, INSTRUCTION_EFFECT, MEANS_OTHER);
		return;
	}
	bool pushes = mnemonic == ZYDIS_MNEMONIC_PUSH || mnemonic == ZYDIS_MNEMONIC_PUSHFQ;
	uint8_t from = mnemonic == ZYDIS_MNEMONIC_LEAVE ? RBP : RSP;
	Memory top = {pushes ? -WHOLE : 0, from, NO_REGISTER, .size = WHOLE};
	instruction->update.reg = RSP;
	instruction->update.from = from;
	instruction->update.step = pushes ? -WHOLE : WHOLE;
	instruction->operation = mnemonic;
	instruction->kind = pushes ? INSTRUCTION_STORE : INSTRUCTION_LOAD;
	*(pushes ? &instruction->store : &instruction->load) = top;

	if (mnemonic == ZYDIS_MNEMONIC_PUSH) {
		x86_64_add_source(decoded, operand);
	} else if (mnemonic == ZYDIS_MNEMONIC_LEAVE ||
		   (mnemonic == ZYDIS_MNEMONIC_POP && wide_register(operand).size)) {
		instruction_write(instruction, from == RBP ? RBP : wide_register(operand).reg,
				  WHOLE);
	} else {
		instruction->kind = INSTRUCTION_COMPUTE;
		if (!pushes)
			instruction_read(instruction, OPERAND_LOADED, WHOLE);
		if (mnemonic == ZYDIS_MNEMONIC_POP)
			x86_64_add_destination(decoded, operand);
		if (!pushes && instruction->store.base == RSP)
			instruction->store.displacement += WHOLE;
		x86_64_add_flags(decoded);
	}
}

static void describe_transfer(Decoded *decoded, InstructionKind kind)
{
	Instruction *instruction = decoded->instruction;
	const ZydisDecodedOperand *operand = &decoded->operands[0];
	instruction->kind = kind;
	instruction->is_untracked = decoded->info.attributes & ZYDIS_ATTRIB_HAS_NOTRACK;
	if (decoded->info.meta.branch_type == ZYDIS_BRANCH_TYPE_FAR)
		instruction->operation = hash_pair(ZYDIS_BRANCH_TYPE_FAR, operand->size);
	if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
		instruction->target = instruction_end(instruction) + operand->imm.value.u;
	else
		x86_64_add_source(decoded, operand);
}

/* The low four bits of the opcode are the condition, and the lowest inverts it. */
static void describe_condition(Decoded *decoded)
{
	static const uint32_t tables[] = {WHEN_OVERFLOW,
					  WHEN_CARRY,
					  WHEN_ZERO,
					  WHEN_CARRY | WHEN_ZERO,
					  WHEN_SIGN,
					  WHEN_PARITY,
					  WHEN_SIGN ^ WHEN_OVERFLOW,
					  WHEN_ZERO | (WHEN_SIGN ^ WHEN_OVERFLOW)};
	Instruction *instruction = decoded->instruction;
	instruction->truth_table = tables[decoded->info.opcode >> 1 & 7];
	instruction->operation = hash_pair(ZYDIS_MNEMONIC_JZ, instruction->truth_table);
	instruction->is_inverted = decoded->info.opcode & 1;
	instruction->tests_equality = instruction->truth_table == WHEN_ZERO;
	x86_64_add_flags(decoded);
}

static void describe_branch(Decoded *decoded)
{
	enum { FIRST_CONDITION = 0x70, LAST_CONDITION = 0x8f };
	if (decoded->info.opcode >= FIRST_CONDITION && decoded->info.opcode <= LAST_CONDITION) {
		describe_condition(decoded);
	} else {
		x86_64_describe_generally(decoded, INSTRUCTION_BRANCH, MEANS_OTHER);
		decoded->instruction->immediate = 0;
	}
	describe_transfer(decoded, INSTRUCTION_BRANCH);
}

static void describe_selection(Decoded *decoded)
{
	Instruction *instruction = decoded->instruction;
	Operand result = wide_register(&decoded->operands[0]);
	instruction->kind = INSTRUCTION_COMPUTE;
	instruction->meaning = MEANS_SELECTION;
	x86_64_add_source(decoded, &decoded->operands[1]);
	instruction_read(instruction, result.reg, result.size);
	instruction_write(instruction, result.reg, result.size);
	describe_condition(decoded);
}

/* Idioms that name a register and do not depend on it: xor, sub or sbb with itself, or with -1. */
static bool describe_idiom(Decoded *decoded)
{
	Instruction *instruction = decoded->instruction;
	const ZydisDecodedOperand *to = &decoded->operands[0], *from = &decoded->operands[1];
	ZydisMnemonic mnemonic = decoded->info.mnemonic;
	if (to->type != ZYDIS_OPERAND_TYPE_REGISTER ||
	    (mnemonic == ZYDIS_MNEMONIC_OR
		     ? from->type != ZYDIS_OPERAND_TYPE_IMMEDIATE || from->imm.value.s != -1
		     : from->type != to->type || from->reg.value != to->reg.value))
		return false;
	bool is_constant = wide_register(to).size && mnemonic != ZYDIS_MNEMONIC_SBB;
	instruction->kind = is_constant ? INSTRUCTION_ADDRESS : INSTRUCTION_COMPUTE;
	instruction->load.displacement = mnemonic == ZYDIS_MNEMONIC_OR ? -1 : 0;
	instruction->operation = hash_pair(x86_64_operation_of(decoded, false), 1);
	x86_64_add_destination(decoded, to);
	x86_64_add_flags(decoded);
	return true;
}

/* rep movsb */
static void describe_memory_copy(Decoded *decoded)
{
	Instruction *instruction = decoded->instruction;
	if ((decoded->info.attributes & ZYDIS_ATTRIB_HAS_REP) && decoded->info.length == 2) {
		instruction_read(instruction, RDI, WHOLE);
		instruction_read(instruction, RSI, WHOLE);
		instruction_read(instruction, RCX, WHOLE);
	}
	x86_64_describe_generally(decoded, INSTRUCTION_EFFECT,
				  instruction->read_count ? MEANS_MEMORY_COPY : MEANS_OTHER);
}

static void describe_by_category(Decoded *decoded)
{
	ZydisInstructionCategory category = decoded->info.meta.category;
	if (category == ZYDIS_CATEGORY_COND_BR &&
	    decoded->operands[0].type == ZYDIS_OPERAND_TYPE_IMMEDIATE &&
	    decoded->info.mnemonic != ZYDIS_MNEMONIC_XABORT)
		describe_branch(decoded);
	else if (category == ZYDIS_CATEGORY_CMOV && wide_register(&decoded->operands[0]).size)
		describe_selection(decoded);
	else
		x86_64_describe_generally(decoded, INSTRUCTION_COMPUTE, MEANS_OTHER);
}

static void describe_computation(Decoded *decoded)
{
	switch (decoded->info.mnemonic) {
	case ZYDIS_MNEMONIC_XOR:
	case ZYDIS_MNEMONIC_OR:
	case ZYDIS_MNEMONIC_SBB:
		if (!describe_idiom(decoded))
			x86_64_describe_generally(decoded, INSTRUCTION_COMPUTE, MEANS_OTHER);
		break;
	case ZYDIS_MNEMONIC_ADD:
		describe_arithmetic(decoded, INSTRUCTION_COMPUTE, MEANS_SUM);
		break;
	case ZYDIS_MNEMONIC_SUB:
		if (!describe_idiom(decoded))
			describe_arithmetic(decoded, INSTRUCTION_COMPUTE, MEANS_DIFFERENCE);
		break;
	case ZYDIS_MNEMONIC_AND:
		describe_arithmetic(decoded, INSTRUCTION_COMPUTE, MEANS_CONJUNCTION);
		break;
	case ZYDIS_MNEMONIC_TEST:
		describe_arithmetic(decoded, INSTRUCTION_COMPARE, MEANS_CONJUNCTION);
		break;
	case ZYDIS_MNEMONIC_CMP:
		describe_arithmetic(decoded, INSTRUCTION_COMPARE, MEANS_DIFFERENCE);
		break;
	default:
		describe_by_category(decoded);
	}
}

static void describe(Decoded *decoded)
{
	Instruction *instruction = decoded->instruction;
	switch (decoded->info.mnemonic) {
	case ZYDIS_MNEMONIC_ENDBR64:
		instruction->landing = LANDS_CALL | LANDS_JUMP;
		break;
	case ZYDIS_MNEMONIC_NOP:
		break;
	case ZYDIS_MNEMONIC_MOV:
	case ZYDIS_MNEMONIC_MOVZX:
		describe_move(decoded);
		break;
	case ZYDIS_MNEMONIC_MOVSX:
	case ZYDIS_MNEMONIC_MOVSXD:
	case ZYDIS_MNEMONIC_CDQE:
		describe_sign_extension(decoded);
		break;
	case ZYDIS_MNEMONIC_MOVSB:
		describe_memory_copy(decoded);
		break;
	case ZYDIS_MNEMONIC_LEA:
		describe_address(decoded);
		break;
	case ZYDIS_MNEMONIC_PUSH:
	case ZYDIS_MNEMONIC_PUSHFQ:
	case ZYDIS_MNEMONIC_POP:
	case ZYDIS_MNEMONIC_POPFQ:
	case ZYDIS_MNEMONIC_LEAVE:
		describe_stack_operation(decoded);
		break;
	case ZYDIS_MNEMONIC_JMP:
		describe_transfer(decoded, INSTRUCTION_JUMP);
		break;
	case ZYDIS_MNEMONIC_CALL:
		describe_transfer(decoded, INSTRUCTION_CALL);
		break;
	case ZYDIS_MNEMONIC_RET:
		instruction->kind = INSTRUCTION_RETURN;
		instruction->immediate = (int64_t)decoded->info.raw.imm[0].value.u;
		instruction->operation = decoded->info.raw.imm[0].value.u |
					 (decoded->info.meta.branch_type == ZYDIS_BRANCH_TYPE_FAR)
						 << 16;
		break;
	case ZYDIS_MNEMONIC_UD0:
	case ZYDIS_MNEMONIC_UD1:
	case ZYDIS_MNEMONIC_UD2:
	case ZYDIS_MNEMONIC_HLT:
		instruction->kind = INSTRUCTION_TRAP;
		instruction->operation =
			hash_pair(decoded->info.mnemonic, (uint64_t)decoded->info.raw.disp.value);
		break;
	default:
		describe_computation(decoded);
	}
}

static bool run_zydis(const uint8_t *bytes, size_t size, Decoded *decoded)
{
	ZydisDecoder decoder;
	ZydisDecoderContext context;
	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	decoded->operands[0].type = decoded->operands[1].type = ZYDIS_OPERAND_TYPE_UNUSED;
	return ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, &context, bytes, size,
							  &decoded->info)) &&
	       ZYAN_SUCCESS(ZydisDecoderDecodeOperands(&decoder, &context, &decoded->info,
						       decoded->operands,
						       decoded->info.operand_count));
}

/* Compilers spell one as `lock or $0, (%rsp)`. */
static bool is_fence(const Decoded *decoded)
{
	const ZydisDecodedOperand *source = &decoded->operands[1];
	ZydisMnemonic mnemonic = decoded->info.mnemonic;
	return (mnemonic == ZYDIS_MNEMONIC_OR || mnemonic == ZYDIS_MNEMONIC_ADD) &&
	       source->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && !source->imm.value.u;
}

bool x86_64_decode(const uint8_t *bytes, size_t size, uint64_t address, Instruction *instruction)
{
	Decoded decoded;
	if (!run_zydis(bytes, size, &decoded))
		return false;
	*instruction = instruction_at(address, decoded.info.length);
	decoded.instruction = instruction;
	describe(&decoded);
	instruction->stores_the_same = is_fence(&decoded);
	return true;
}

static char *format(const uint8_t *bytes, size_t size, uint64_t address)
{
	char text[256];
	Decoded decoded;
	ZydisFormatter formatter;
	ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_ATT);
	ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE);
	ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE,
				  ZYDIS_PADDING_DISABLED);
	if (!run_zydis(bytes, size, &decoded) ||
	    !ZYAN_SUCCESS(ZydisFormatterFormatInstruction(
		    &formatter, &decoded.info, decoded.operands, decoded.info.operand_count_visible,
		    text, sizeof text, address, NULL)))
		return NULL;
	return g_strdup(text);
}

const Machine x86_64_machine = {
	.register_count = REGISTER_COUNT,
	.return_code = 0xc3,
	.return_size = 1,
	.stack_pointer = RSP,
	.frame_pointer = RBP,
	.link_register = NO_REGISTER,
	.return_address_size = 8,
	.call_opcode = 0xe8,
	.red_zone = 128,
	/* With the count of vectors in rax, and the static chain in r10. */
	.arguments = 1U << RAX | 1U << RCX | 1U << RDX | 1U << RSI | 1U << RDI | 1U << R8 |
		     1U << R9 | 1U << R10 | 0xffULL << VECTORS | 1ULL << OTHER_STATE,
	.results = 1U << RAX | 1U << RDX | 0x3ULL << VECTORS | 1ULL << OTHER_STATE,
	.first_arguments = {RDI, RSI, RDX},
	.vectors = 0xffffffffffULL << VECTORS,
	.flags = 0xfULL << CARRY,
	.zero_flag = 1ULL << ZERO,
	.integer_outcomes = ~(WHEN_ZERO & (WHEN_CARRY | WHEN_SIGN | WHEN_OVERFLOW | ~WHEN_PARITY)),
	.role = role,
	.register_of_dwarf = register_of_dwarf,
	.register_name = register_name,
	.decode = x86_64_decode_remembered,
	.format = format,
	.decode_instrumentation = x86_64_decode_counting,
};
