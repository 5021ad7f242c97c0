/* x86-64, through Zydis. */
#include <Zydis/Zydis.h>

#include "analysis/arch/machine.h"
#include "support/hash.h"

/* clang-format off */
enum { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R11 = 11, R12, R15 = 15, VECTORS, MASKS = VECTORS + 32,
       CARRY = MASKS + 8, ZERO, OTHER_FLAGS, OTHER_STATE, REGISTER_COUNT };
/* clang-format on */

typedef struct {
	ZydisDecodedInstruction info;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
	Instruction *instruction;
} Decoded;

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
				   : "the x87 state";
}

/* The flags and the program counter are no operands. A high byte counts as the whole. */
static Operand operand_for(ZydisRegister name)
{
	static const struct {
		ZydisRegister first, last;
		uint8_t reg, size;
	} banks[] = {
		{ZYDIS_REGISTER_RAX, ZYDIS_REGISTER_R15, 0, WHOLE},
		{ZYDIS_REGISTER_EAX, ZYDIS_REGISTER_R15D, 0, 4},
		{ZYDIS_REGISTER_NONE, ZYDIS_REGISTER_NONE, NO_REGISTER, 0},
		{ZYDIS_REGISTER_FLAGS, ZYDIS_REGISTER_RIP, NO_REGISTER, 0},
		{ZYDIS_REGISTER_AL, ZYDIS_REGISTER_BL, 0, 1},
		{ZYDIS_REGISTER_AH, ZYDIS_REGISTER_BH, 0, 2},
		{ZYDIS_REGISTER_SPL, ZYDIS_REGISTER_R15B, RSP, 1},
		{ZYDIS_REGISTER_AX, ZYDIS_REGISTER_R15W, 0, 2},
		{ZYDIS_REGISTER_XMM0, ZYDIS_REGISTER_XMM31, VECTORS, WHOLE},
		{ZYDIS_REGISTER_YMM0, ZYDIS_REGISTER_YMM31, VECTORS, WHOLE},
		{ZYDIS_REGISTER_ZMM0, ZYDIS_REGISTER_ZMM31, VECTORS, WHOLE},
		{ZYDIS_REGISTER_K0, ZYDIS_REGISTER_K7, MASKS, WHOLE},
	};
	for (size_t i = 0; i < G_N_ELEMENTS(banks); i++)
		if (name >= banks[i].first && name <= banks[i].last)
			return (Operand){banks[i].size ? banks[i].reg + (name - banks[i].first)
						       : NO_REGISTER,
					 banks[i].size};
	return (Operand){OTHER_STATE, WHOLE};
}

static Memory memory_for(const Decoded *decoded, const ZydisDecodedOperand *operand)
{
	const ZydisDecodedOperandMem *at = &operand->mem;
	bool is_relative = at->base == ZYDIS_REGISTER_RIP;
	uint8_t segment = at->segment == ZYDIS_REGISTER_FS   ? 1
			  : at->segment == ZYDIS_REGISTER_GS ? 2
							     : 0;
	bool is_narrow = decoded->info.address_width != 64 && !is_relative;
	return (Memory){
		.displacement = at->disp.value +
				(is_relative ? (int64_t)instruction_end(decoded->instruction) : 0),
		.base = operand_for(at->base).reg,
		.index = operand_for(at->index).reg,
		.scale = at->scale,
		.size = (uint8_t)CLAMP(operand->size / 8, 1, UINT8_MAX),
		.flavor = segment | is_narrow << 2,
		.is_relative = is_relative,
	};
}

static uint8_t size_in_bytes(const ZydisDecodedOperand *operand)
{
	return (uint8_t)CLAMP(operand->size / 8, 1, WHOLE);
}

/* Its encoding may be shorter or longer, so an immediate counts by what it extends to. */
static void add_source(Decoded *decoded, const ZydisDecodedOperand *operand)
{
	Instruction *instruction = decoded->instruction;
	if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
		instruction->load = memory_for(decoded, operand);
		instruction_read(instruction, OPERAND_LOADED, size_in_bytes(operand));
	} else if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
		instruction->immediate = instruction->immediate * 0x10000 + operand->imm.value.s;
		instruction_read(instruction, OPERAND_IMMEDIATE,
				 (uint8_t)CLAMP(decoded->info.operand_width / 8, 1, WHOLE));
	} else if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) {
		Operand source = operand_for(operand->reg.value);
		if (source.reg != NO_REGISTER)
			instruction_read(instruction, source.reg, source.size);
	}
}

static void add_flags(const Decoded *decoded)
{
	static const struct {
		uint8_t reg;
		ZydisAccessedFlagsMask mask;
	} groups[] = {{CARRY, ZYDIS_CPUFLAG_CF},
		      {ZERO, ZYDIS_CPUFLAG_ZF},
		      {OTHER_FLAGS, ZYDIS_CPUFLAG_SF | ZYDIS_CPUFLAG_OF | ZYDIS_CPUFLAG_PF}};
	const ZydisAccessedFlags *flags = decoded->info.cpu_flags;
	for (size_t i = 0; flags && i < G_N_ELEMENTS(groups); i++) {
		if (flags->tested & groups[i].mask)
			instruction_read(decoded->instruction, groups[i].reg, WHOLE);
		if ((flags->modified | flags->set_0 | flags->set_1 | flags->undefined) &
		    groups[i].mask)
			instruction_write(decoded->instruction, groups[i].reg, WHOLE);
	}
}

static void add_destination(Decoded *decoded, const ZydisDecodedOperand *operand)
{
	Instruction *instruction = decoded->instruction;
	if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
		instruction->store = memory_for(decoded, operand);
		return;
	}
	Operand written = operand_for(operand->reg.value);
	if (written.reg == NO_REGISTER)
		return;
	bool is_vector = written.reg >= VECTORS && written.reg < MASKS;
	bool keeps_a_part = written.size < 4 || written.reg == OTHER_STATE ||
			    (is_vector && operand->size < 128) ||
			    (operand->actions & ZYDIS_OPERAND_ACTION_CONDWRITE);
	if (keeps_a_part)
		instruction_read(instruction, written.reg, WHOLE);
	instruction_write(instruction, written.reg, written.size == 4 ? 4 : WHOLE);
}

static bool is_special(ZydisRegister name)
{
	return (name >= ZYDIS_REGISTER_AH && name <= ZYDIS_REGISTER_BH) ||
	       operand_for(name).reg == OTHER_STATE;
}

static bool has_effect(const Decoded *decoded)
{
	const Instruction *instruction = decoded->instruction;
	switch (decoded->info.meta.category) {
	case ZYDIS_CATEGORY_STRINGOP:
	case ZYDIS_CATEGORY_IOSTRINGOP:
	case ZYDIS_CATEGORY_IO:
	case ZYDIS_CATEGORY_SYSCALL:
	case ZYDIS_CATEGORY_SYSTEM:
	case ZYDIS_CATEGORY_INTERRUPT:
	case ZYDIS_CATEGORY_XSAVE:
	case ZYDIS_CATEGORY_RDRAND:
	case ZYDIS_CATEGORY_RDSEED:
	case ZYDIS_CATEGORY_COND_BR:
	case ZYDIS_CATEGORY_UNCOND_BR:
		return true;
	default:
		return (decoded->info.attributes & ZYDIS_ATTRIB_HAS_LOCK) ||
		       (!instruction->write_count && !instruction->store.size);
	}
}

static void describe_generally(Decoded *decoded, InstructionKind kind)
{
	Instruction *instruction = decoded->instruction;
	ZydisInstructionAttributes prefixes = ZYDIS_ATTRIB_HAS_LOCK | ZYDIS_ATTRIB_HAS_REP |
					      ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE;
	const ZydisDecodedInstructionAvx *avx = &decoded->info.avx;
	uint64_t shape = avx->mask.mode | avx->broadcast.mode << 4 | avx->rounding.mode << 9;
	instruction->kind = kind;
	for (unsigned i = 0; i < decoded->info.operand_count; i++) {
		const ZydisDecodedOperand *operand = &decoded->operands[i];
		bool is_register = operand->type == ZYDIS_OPERAND_TYPE_REGISTER;
		if (operand->type != ZYDIS_OPERAND_TYPE_IMMEDIATE)
			shape = shape * 1031 + operand->size +
				(is_register && is_special(operand->reg.value)
					 ? operand->reg.value * 8 + 1
					 : 0);
		if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ)
			add_source(decoded, operand);
	}
	for (unsigned i = 0; i < decoded->info.operand_count; i++)
		if (decoded->operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
			add_destination(decoded, &decoded->operands[i]);
	add_flags(decoded);

	instruction->operation = hash_pair(
		hash_pair(decoded->info.mnemonic, decoded->info.attributes & prefixes), shape);
	ZydisExceptionClass faults = decoded->info.meta.exception_class;
	instruction->needs_alignment =
		faults == ZYDIS_EXCEPTION_CLASS_SSE1 || faults == ZYDIS_EXCEPTION_CLASS_AVX1;
	if (has_effect(decoded))
		instruction->kind = INSTRUCTION_EFFECT;
}

/* NO_REGISTER unless it is a general register of 32 or 64 bits. */
static Operand wide_register(const ZydisDecodedOperand *operand)
{
	Operand found = operand->type == ZYDIS_OPERAND_TYPE_REGISTER
				? operand_for(operand->reg.value)
				: (Operand){NO_REGISTER, 0};
	return found.reg < VECTORS && found.size >= 4 ? found : (Operand){NO_REGISTER, 0};
}

static void describe_move(Decoded *decoded)
{
	Instruction *instruction = decoded->instruction;
	const ZydisDecodedOperand *to = &decoded->operands[0], *from = &decoded->operands[1];
	bool is_plain = from->type != ZYDIS_OPERAND_TYPE_REGISTER || !is_special(from->reg.value);
	describe_generally(decoded, INSTRUCTION_COMPUTE);
	if (is_plain && to->type == ZYDIS_OPERAND_TYPE_MEMORY)
		instruction->kind = INSTRUCTION_STORE;
	else if (is_plain && wide_register(to).size)
		instruction->kind = instruction->load.size ? INSTRUCTION_LOAD : INSTRUCTION_COPY;
}

static void describe_sum(Decoded *decoded)
{
	Instruction *instruction = decoded->instruction;
	Operand sum = wide_register(&decoded->operands[0]);
	describe_generally(decoded, INSTRUCTION_COMPUTE);
	if (sum.size != WHOLE || decoded->operands[1].type != ZYDIS_OPERAND_TYPE_IMMEDIATE)
		return;
	instruction->kind = INSTRUCTION_ADDRESS;
	instruction->load.base = sum.reg;
	instruction->load.displacement = decoded->info.mnemonic == ZYDIS_MNEMONIC_SUB
						 ? -instruction->immediate
						 : instruction->immediate;
}

static void describe_address(Decoded *decoded)
{
	Instruction *instruction = decoded->instruction;
	Operand result = operand_for(decoded->operands[0].reg.value);
	instruction->kind = INSTRUCTION_ADDRESS;
	instruction->load = memory_for(decoded, &decoded->operands[1]);
	instruction->load.size = 0;
	instruction_write(instruction, result.reg, result.size);
}

static void describe_stack_operation(Decoded *decoded)
{
	Instruction *instruction = decoded->instruction;
	const ZydisDecodedOperand *operand = &decoded->operands[0];
	ZydisMnemonic mnemonic = decoded->info.mnemonic;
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
		add_source(decoded, operand);
	} else if (mnemonic == ZYDIS_MNEMONIC_LEAVE || wide_register(operand).size) {
		instruction_write(instruction, from == RBP ? RBP : wide_register(operand).reg,
				  WHOLE);
	} else {
		instruction->kind = INSTRUCTION_COMPUTE;
		if (!pushes)
			instruction_read(instruction, OPERAND_LOADED, WHOLE);
		if (mnemonic == ZYDIS_MNEMONIC_POP)
			add_destination(decoded, operand);
		add_flags(decoded);
	}
}

static void describe_transfer(Decoded *decoded, InstructionKind kind)
{
	Instruction *instruction = decoded->instruction;
	const ZydisDecodedOperand *operand = &decoded->operands[0];
	instruction->kind = kind;
	if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
		instruction->target = instruction_end(instruction) + operand->imm.value.u;
	else
		add_source(decoded, operand);
}

/* The low four bits of a jcc's opcode are its condition, and the lowest inverts it. */
static void describe_branch(Decoded *decoded)
{
	enum { LOOP_OPCODES = 0xe0, EQUAL = 4 };
	Instruction *instruction = decoded->instruction;
	uint8_t opcode = decoded->info.opcode;
	if (opcode >= LOOP_OPCODES) {
		describe_generally(decoded, INSTRUCTION_BRANCH);
		instruction->immediate = 0;
	} else {
		instruction->operation = hash_pair(ZYDIS_MNEMONIC_JZ, opcode & 0xe);
		instruction->is_inverted = opcode & 1;
		instruction->tests_equality = (opcode & 0xe) == EQUAL;
		add_flags(decoded);
	}
	describe_transfer(decoded, INSTRUCTION_BRANCH);
}

/* xor and sub of a register with itself do not depend on it. */
static bool describe_clearing(Decoded *decoded)
{
	Operand cleared = wide_register(&decoded->operands[0]);
	if (!cleared.size || wide_register(&decoded->operands[1]).reg != cleared.reg)
		return false;
	decoded->instruction->kind = INSTRUCTION_ADDRESS;
	decoded->instruction->operation = decoded->info.mnemonic;
	instruction_write(decoded->instruction, cleared.reg, WHOLE);
	add_flags(decoded);
	return true;
}

static void describe_by_category(Decoded *decoded)
{
	if (decoded->info.meta.category == ZYDIS_CATEGORY_COND_BR &&
	    decoded->operands[0].type == ZYDIS_OPERAND_TYPE_IMMEDIATE &&
	    decoded->info.opcode >= 0x70 && decoded->info.mnemonic != ZYDIS_MNEMONIC_XABORT)
		describe_branch(decoded);
	else
		describe_generally(decoded, INSTRUCTION_COMPUTE);
}

static void describe(Decoded *decoded)
{
	Instruction *instruction = decoded->instruction;
	switch (decoded->info.mnemonic) {
	case ZYDIS_MNEMONIC_ENDBR64:
		instruction->is_landing = true;
		break;
	case ZYDIS_MNEMONIC_NOP:
		break;
	case ZYDIS_MNEMONIC_MOV:
		describe_move(decoded);
		break;
	case ZYDIS_MNEMONIC_LEA:
		describe_address(decoded);
		break;
	case ZYDIS_MNEMONIC_XOR:
		if (!describe_clearing(decoded))
			describe_generally(decoded, INSTRUCTION_COMPUTE);
		break;
	case ZYDIS_MNEMONIC_ADD:
	case ZYDIS_MNEMONIC_SUB:
		describe_sum(decoded);
		break;
	case ZYDIS_MNEMONIC_CMP:
		describe_generally(decoded, INSTRUCTION_COMPARE);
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
		instruction->operation = decoded->info.raw.imm[0].value.u;
		break;
	case ZYDIS_MNEMONIC_UD0:
	case ZYDIS_MNEMONIC_UD1:
	case ZYDIS_MNEMONIC_UD2:
	case ZYDIS_MNEMONIC_HLT:
		instruction->kind = INSTRUCTION_TRAP;
		instruction->operation = decoded->info.mnemonic;
		break;
	default:
		describe_by_category(decoded);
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

bool x86_64_decode(const uint8_t *bytes, size_t size, uint64_t address, Instruction *instruction)
{
	Decoded decoded;
	if (!run_zydis(bytes, size, &decoded))
		return false;
	*instruction = instruction_at(address, decoded.info.length);
	decoded.instruction = instruction;
	describe(&decoded);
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
	.stack_pointer = RSP,
	.frame_pointer = RBP,
	.link_register = NO_REGISTER,
	.return_address_size = 8,
	.red_zone = 128,
	.role = role,
	.register_of_dwarf = register_of_dwarf,
	.register_name = register_name,
	.decode = x86_64_decode_remembered,
	.format = format,
	.decode_instrumentation = x86_64_decode_counting,
};
