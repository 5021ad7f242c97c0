/* x86-64, through Zydis. */
#include <Zydis/Zydis.h>
#include <string.h>

#include "analysis/arch/machine.h"
#include "support/hash.h"

/* clang-format off */
enum { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11, R12, R15 = 15, VECTORS, MASKS = VECTORS + 32,
       CARRY = MASKS + 8, ZERO, OVERFLOW, OTHER_FLAGS, OTHER_STATE, REGISTER_COUNT };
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
				   : "the floating-point or system state";
}

/* The flags and the program counter are no operands. A high byte counts as the whole. */
static inline Operand operand_for(ZydisRegister name)
{
	if (name >= ZYDIS_REGISTER_RAX && name <= ZYDIS_REGISTER_R15)
		return (Operand){name - ZYDIS_REGISTER_RAX, WHOLE, false};
	static const struct {
		ZydisRegister first, last;
		uint8_t reg, size;
	} banks[] = {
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
					 banks[i].size, false};
	return (Operand){OTHER_STATE, WHOLE, false};
}

static Memory memory_for(const Decoded *decoded, const ZydisDecodedOperand *operand)
{
	const ZydisDecodedOperandMem *at = &operand->mem;
	bool is_relative = at->base == ZYDIS_REGISTER_RIP || at->base == ZYDIS_REGISTER_EIP;
	uint8_t segment = at->segment == ZYDIS_REGISTER_FS   ? 1
			  : at->segment == ZYDIS_REGISTER_GS ? 2
							     : 0;
	bool is_narrow = decoded->info.address_width != 64 && at->base != ZYDIS_REGISTER_RSP &&
			 (at->base || at->index || at->disp.value < 0);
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

/* A shift or a rotation by nothing, and a repetition of none, leave the flags alone. */
static bool may_spare_flags(const Decoded *decoded)
{
	const ZydisDecodedInstruction *info = &decoded->info;
	if (info->meta.category != ZYDIS_CATEGORY_SHIFT &&
	    info->meta.category != ZYDIS_CATEGORY_ROTATE)
		return info->attributes & (ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE);
	const ZydisDecodedOperand *count = &decoded->operands[info->operand_count - 2];
	return count->type != ZYDIS_OPERAND_TYPE_IMMEDIATE ||
	       count->imm.value.u % MAX(info->operand_width, 32) == 0;
}

static void add_flags(const Decoded *decoded)
{
	/* No compiler reads the flag of decimal arithmetic, but lahf and pushf do. */
	static const struct {
		uint8_t reg;
		ZydisAccessedFlagsMask mask;
	} groups[] = {{CARRY, ZYDIS_CPUFLAG_CF},
		      {ZERO, ZYDIS_CPUFLAG_ZF},
		      {OVERFLOW, ZYDIS_CPUFLAG_OF},
		      {OTHER_FLAGS, ZYDIS_CPUFLAG_SF | ZYDIS_CPUFLAG_PF | ZYDIS_CPUFLAG_AF},
		      {OTHER_STATE, ZYDIS_CPUFLAG_DF | ZYDIS_CPUFLAG_TF | ZYDIS_CPUFLAG_AC}};
	const ZydisAccessedFlags *flags = decoded->info.cpu_flags;
	for (size_t i = 0; flags && i < G_N_ELEMENTS(groups); i++) {
		ZydisAccessedFlagsMask written =
			(flags->modified | flags->set_0 | flags->set_1 | flags->undefined) &
			groups[i].mask;
		if (flags->tested & groups[i].mask)
			instruction_read(decoded->instruction, groups[i].reg, WHOLE);
		if (written == groups[i].mask && groups[i].reg != OTHER_STATE &&
		    !may_spare_flags(decoded))
			instruction_write(decoded->instruction, groups[i].reg, WHOLE);
		else if (written)
			instruction_write_part(decoded->instruction, groups[i].reg);
	}
}

static bool is_vector(unsigned reg)
{
	return reg >= VECTORS && reg < MASKS;
}

static void add_destination(Decoded *decoded, const ZydisDecodedOperand *operand)
{
	Instruction *instruction = decoded->instruction;
	ZydisMnemonic mnemonic = decoded->info.mnemonic;
	if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
		instruction->store = memory_for(decoded, operand);
		return;
	}
	Operand written = operand_for(operand->reg.value);
	if (written.reg == NO_REGISTER)
		return;
	if (written.size < 4 || written.reg == OTHER_STATE ||
	    (is_vector(written.reg) &&
	     decoded->info.encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY) ||
	    (operand->actions & ZYDIS_OPERAND_ACTION_CONDWRITE) || mnemonic == ZYDIS_MNEMONIC_BSF ||
	    mnemonic == ZYDIS_MNEMONIC_BSR)
		instruction_write_part(instruction, written.reg);
	else
		instruction_write(instruction, written.reg, written.size);
	if (written.size == 1 && !(operand->actions & ZYDIS_OPERAND_ACTION_CONDWRITE) &&
	    !instruction->implicit)
		instruction->writes[instruction->write_count - 1].size = 1;
}

static bool is_special(ZydisRegister name)
{
	return (name >= ZYDIS_REGISTER_AH && name <= ZYDIS_REGISTER_BH) ||
	       operand_for(name).reg == OTHER_STATE;
}

/* Whether it may touch other memory than the bytes of its operand. */
static bool has_loose_access(const Decoded *decoded)
{
	const Instruction *instruction = decoded->instruction;
	const ZydisDecodedInstruction *info = &decoded->info;
	if (!instruction->load.size && !instruction->store.size)
		return false;
	return is_vector(instruction->load.index) || is_vector(instruction->store.index) ||
	       instruction->load.size > 64 || instruction->store.size > 64 ||
	       (instruction->store.size && info->avx.mask.mode == ZYDIS_MASK_MODE_MERGING) ||
	       (instruction->store.size &&
		strstr(ZydisMnemonicGetString(info->mnemonic), "maskmov")) ||
	       (info->meta.category == ZYDIS_CATEGORY_BITBYTE && info->operand_count_visible == 2 &&
		decoded->operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER) ||
	       info->mnemonic == ZYDIS_MNEMONIC_XCHG;
}

static uint8_t implicit_effects(const Decoded *decoded)
{
	const char *name = ZydisMnemonicGetString(decoded->info.mnemonic);
	if (name[0] == 'v' ? g_str_has_prefix(name, "vzero")
			   : (name[0] == 'f' || name[0] == 'x') && strstr(name, "rstor"))
		return WRITES_VECTORS;
	if ((name[0] == 'f' || name[0] == 'x') && strstr(name, "save"))
		return READS_UNSAVED;
	switch (decoded->info.meta.category) {
	case ZYDIS_CATEGORY_SYSCALL:
		return READS_UNSAVED;
	case ZYDIS_CATEGORY_INTERRUPT:
		return decoded->info.mnemonic == ZYDIS_MNEMONIC_INT3 ? READS_UNSAVED : READS_ALL;
	case ZYDIS_CATEGORY_SYSTEM:
		return g_str_has_prefix(name, "rdtsc") ? 0 : READS_ALL;
	case ZYDIS_CATEGORY_VTX:
	case ZYDIS_CATEGORY_SGX:
	case ZYDIS_CATEGORY_SYSRET:
		return READS_ALL | WRITES_ALL;
	default:
		return decoded->info.mnemonic == ZYDIS_MNEMONIC_XLAT ? READS_UNSAVED : 0;
	}
}

static bool has_effect(const Decoded *decoded)
{
	const Instruction *instruction = decoded->instruction;
	switch (decoded->info.meta.category) {
	case ZYDIS_CATEGORY_STRINGOP:
	case ZYDIS_CATEGORY_IOSTRINGOP:
	case ZYDIS_CATEGORY_IO:
	case ZYDIS_CATEGORY_SYSTEM:
	case ZYDIS_CATEGORY_XSAVE:
	case ZYDIS_CATEGORY_RDRAND:
	case ZYDIS_CATEGORY_RDSEED:
	case ZYDIS_CATEGORY_RDPID:
	case ZYDIS_CATEGORY_RDWRFSGS:
	case ZYDIS_CATEGORY_CET:
	case ZYDIS_CATEGORY_PKU:
	case ZYDIS_CATEGORY_MISC:
	case ZYDIS_CATEGORY_PUSH:
	case ZYDIS_CATEGORY_POP:
	case ZYDIS_CATEGORY_COND_BR:
	case ZYDIS_CATEGORY_UNCOND_BR:
		return true;
	default:
		return (decoded->info.attributes & ZYDIS_ATTRIB_HAS_LOCK) ||
		       instruction->implicit ||
		       (!instruction->write_count && !instruction->store.size) ||
		       has_loose_access(decoded);
	}
}

static bool uses_vectors(const Decoded *decoded)
{
	for (unsigned i = 0; i < decoded->info.operand_count; i++)
		if (decoded->operands[i].type == ZYDIS_OPERAND_TYPE_REGISTER &&
		    is_vector(operand_for(decoded->operands[i].reg.value).reg))
			return true;
	return false;
}

static uint8_t alignment_of(const Decoded *decoded, bool is_on_vectors)
{
	static const char *const tolerant[] = {"movups", "movupd",   "movdqu",
					       "lddqu",	 "pcmpestr", "pcmpistr"};
	static const char *const strict[] = {"vmovap", "vmovdqa", "vmovnt", "cmpxchg16b",
					     "fxsave", "fxrstor", "xsave",  "xrstor"};
	uint8_t size = MAX(decoded->instruction->load.size, decoded->instruction->store.size);
	if (size < 16)
		return 0;
	const char *name = ZydisMnemonicGetString(decoded->info.mnemonic);
	for (size_t i = 0; i < G_N_ELEMENTS(strict); i++)
		if (g_str_has_prefix(name, strict[i]))
			return MIN(size, 64);
	for (size_t i = 0; i < G_N_ELEMENTS(tolerant); i++)
		if (g_str_has_prefix(name, tolerant[i]))
			return 0;
	return is_on_vectors && decoded->info.encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY ? 16
											    : 0;
}

/* An integer operation is the same whether it takes a register, memory or an immediate. */
static uint64_t operation_of(const Decoded *decoded, bool is_on_vectors)
{
	ZydisInstructionAttributes prefixes = ZYDIS_ATTRIB_HAS_LOCK | ZYDIS_ATTRIB_HAS_REP |
					      ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE;
	const ZydisDecodedInstruction *info = &decoded->info;
	uint64_t shape = info->avx.mask.mode | info->avx.broadcast.mode << 4 |
			 info->avx.rounding.mode << 9 | info->avx.has_sae << 12 |
			 (uint64_t)info->operand_width << 16;
	bool is_shift = info->meta.category == ZYDIS_CATEGORY_SHIFT ||
			info->meta.category == ZYDIS_CATEGORY_ROTATE;
	for (unsigned i = 0; i < info->operand_count; i++) {
		const ZydisDecodedOperand *operand = &decoded->operands[i];
		bool is_register = operand->type == ZYDIS_OPERAND_TYPE_REGISTER;
		if (is_register && is_special(operand->reg.value))
			shape = hash_pair(shape, operand->reg.value << 8 | i);
		if (is_on_vectors)
			shape = hash_pair(shape, operand->size << 8 | operand->type);
		else if (operand->type != ZYDIS_OPERAND_TYPE_IMMEDIATE && !is_shift &&
			 operand->size != info->operand_width)
			shape = hash_pair(shape, operand->size);
	}
	return hash_pair(hash_pair(info->mnemonic, info->attributes & prefixes), shape);
}

static void describe_generally(Decoded *decoded, InstructionKind kind, Meaning meaning)
{
	Instruction *instruction = decoded->instruction;
	ZydisInstructionCategory category = decoded->info.meta.category;
	bool is_on_vectors = uses_vectors(decoded);
	for (unsigned i = 0; i < decoded->info.operand_count; i++)
		if (decoded->operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_READ)
			add_source(decoded, &decoded->operands[i]);
	for (unsigned i = 0; i < decoded->info.operand_count; i++)
		if (decoded->operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
			add_destination(decoded, &decoded->operands[i]);
	add_flags(decoded);
	/* For the mode of rounding. */
	if (is_on_vectors && category != ZYDIS_CATEGORY_DATAXFER &&
	    category != ZYDIS_CATEGORY_LOGICAL)
		instruction_read(instruction, OTHER_STATE, WHOLE);
	if (category == ZYDIS_CATEGORY_X87_ALU) {
		instruction_read(instruction, OTHER_STATE, WHOLE);
		instruction_write_part(instruction, OTHER_STATE);
	}
	if (category == ZYDIS_CATEGORY_SYSCALL || category == ZYDIS_CATEGORY_INTERRUPT)
		instruction_write_part(instruction, RAX);

	instruction->operation = operation_of(decoded, is_on_vectors);
	instruction->alignment = alignment_of(decoded, is_on_vectors);
	instruction->implicit |= implicit_effects(decoded);
	instruction->may_trap = decoded->info.mnemonic == ZYDIS_MNEMONIC_DIV ||
				decoded->info.mnemonic == ZYDIS_MNEMONIC_IDIV;
	instruction->kind = has_effect(decoded) ? INSTRUCTION_EFFECT : kind;
	instruction->meaning = instruction->kind == kind ? meaning : MEANS_OTHER;
}

/* NO_REGISTER unless it is a general register of 32 or 64 bits. */
static Operand wide_register(const ZydisDecodedOperand *operand)
{
	const Operand none = {.reg = NO_REGISTER};
	Operand found = operand->type == ZYDIS_OPERAND_TYPE_REGISTER
				? operand_for(operand->reg.value)
				: none;
	return found.reg < VECTORS && found.size >= 4 ? found : none;
}

static bool is_plain(const ZydisDecodedOperand *operand)
{
	return operand->type != ZYDIS_OPERAND_TYPE_REGISTER || !is_special(operand->reg.value);
}

/* With or without an extension by zeros. */
static void describe_move(Decoded *decoded)
{
	Instruction *instruction = decoded->instruction;
	const ZydisDecodedOperand *to = &decoded->operands[0], *from = &decoded->operands[1];
	describe_generally(decoded, INSTRUCTION_COMPUTE, MEANS_OTHER);
	if (instruction->kind != INSTRUCTION_COMPUTE || !is_plain(from))
		return;
	if (to->type == ZYDIS_OPERAND_TYPE_MEMORY)
		instruction->kind = INSTRUCTION_STORE;
	else if (wide_register(to).size)
		instruction->kind = instruction->load.size ? INSTRUCTION_LOAD : INSTRUCTION_COPY;
	if (decoded->info.mnemonic == ZYDIS_MNEMONIC_MOVZX && wide_register(to).size)
		instruction->writes[0].size = 4;
}

static void describe_sign_extension(Decoded *decoded)
{
	bool is_whole =
		wide_register(&decoded->operands[0]).size && is_plain(&decoded->operands[1]);
	describe_generally(decoded, INSTRUCTION_COMPUTE,
			   is_whole ? MEANS_SIGN_EXTENSION : MEANS_OTHER);
}

static void describe_arithmetic(Decoded *decoded, InstructionKind kind, Meaning meaning)
{
	Instruction *instruction = decoded->instruction;
	bool is_whole = is_plain(&decoded->operands[0]) && is_plain(&decoded->operands[1]);
	describe_generally(decoded, kind, is_whole ? meaning : MEANS_OTHER);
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
	instruction->load = memory_for(decoded, &decoded->operands[1]);
	instruction->load.size = 0;
	add_destination(decoded, &decoded->operands[0]);
}

static void describe_stack_operation(Decoded *decoded)
{
	Instruction *instruction = decoded->instruction;
	const ZydisDecodedOperand *operand = &decoded->operands[0];
	ZydisMnemonic mnemonic = decoded->info.mnemonic;
	if (decoded->info.operand_width != 64 || !is_plain(operand)) {
		describe_generally(decoded, INSTRUCTION_EFFECT, MEANS_OTHER);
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
		add_source(decoded, operand);
	} else if (mnemonic == ZYDIS_MNEMONIC_LEAVE ||
		   (mnemonic == ZYDIS_MNEMONIC_POP && wide_register(operand).size)) {
		instruction_write(instruction, from == RBP ? RBP : wide_register(operand).reg,
				  WHOLE);
	} else {
		instruction->kind = INSTRUCTION_COMPUTE;
		if (!pushes)
			instruction_read(instruction, OPERAND_LOADED, WHOLE);
		if (mnemonic == ZYDIS_MNEMONIC_POP)
			add_destination(decoded, operand);
		if (!pushes && instruction->store.base == RSP)
			instruction->store.displacement += WHOLE;
		add_flags(decoded);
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
		add_source(decoded, operand);
}

/* The 32 settings of the flags, as truth tables. */
#define WHEN_CARRY 0xaaaaaaaaU
#define WHEN_ZERO 0xccccccccU
#define WHEN_SIGN 0xf0f0f0f0U
#define WHEN_OVERFLOW 0xff00ff00U
#define WHEN_PARITY 0xffff0000U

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
	add_flags(decoded);
}

static void describe_branch(Decoded *decoded)
{
	enum { FIRST_CONDITION = 0x70, LAST_CONDITION = 0x8f };
	if (decoded->info.opcode >= FIRST_CONDITION && decoded->info.opcode <= LAST_CONDITION) {
		describe_condition(decoded);
	} else {
		describe_generally(decoded, INSTRUCTION_BRANCH, MEANS_OTHER);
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
	add_source(decoded, &decoded->operands[1]);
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
	instruction->operation = hash_pair(operation_of(decoded, false), 1);
	add_destination(decoded, to);
	add_flags(decoded);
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
	describe_generally(decoded, INSTRUCTION_EFFECT,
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
		describe_generally(decoded, INSTRUCTION_COMPUTE, MEANS_OTHER);
}

static void describe_computation(Decoded *decoded)
{
	switch (decoded->info.mnemonic) {
	case ZYDIS_MNEMONIC_XOR:
	case ZYDIS_MNEMONIC_OR:
	case ZYDIS_MNEMONIC_SBB:
		if (!describe_idiom(decoded))
			describe_generally(decoded, INSTRUCTION_COMPUTE, MEANS_OTHER);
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
	.integer_outcomes = ~(WHEN_ZERO & (WHEN_CARRY | WHEN_SIGN | WHEN_OVERFLOW | ~WHEN_PARITY)),
	.role = role,
	.register_of_dwarf = register_of_dwarf,
	.register_name = register_name,
	.decode = x86_64_decode_remembered,
	.format = format,
	.decode_instrumentation = x86_64_decode_counting,
};
