/* What any instruction reads and writes, as Zydis lists it. */
#include "analysis/arch/x86_64/operands.h"

#include "support/hash.h"

Operand x86_64_operand_for(ZydisRegister name)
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

Memory x86_64_memory_for(const Decoded *decoded, const ZydisDecodedOperand *operand)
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
		.base = x86_64_operand_for(at->base).reg,
		.index = x86_64_operand_for(at->index).reg,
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

void x86_64_add_source(Decoded *decoded, const ZydisDecodedOperand *operand)
{
	Instruction *instruction = decoded->instruction;
	if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
		instruction->load = x86_64_memory_for(decoded, operand);
		instruction_read(instruction, OPERAND_LOADED, size_in_bytes(operand));
	} else if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
		instruction->immediate = instruction->immediate * 0x10000 + operand->imm.value.s;
		instruction_read(instruction, OPERAND_IMMEDIATE,
				 (uint8_t)CLAMP(decoded->info.operand_width / 8, 1, WHOLE));
	} else if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) {
		Operand source = x86_64_operand_for(operand->reg.value);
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

void x86_64_add_flags(const Decoded *decoded)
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

static bool is_plain_arithmetic(const Decoded *decoded)
{
	ZydisInstructionCategory category = decoded->info.meta.category;
	return category == ZYDIS_CATEGORY_DATAXFER || category == ZYDIS_CATEGORY_BINARY ||
	       category == ZYDIS_CATEGORY_LOGICAL || category == ZYDIS_CATEGORY_SHIFT;
}

void x86_64_add_destination(Decoded *decoded, const ZydisDecodedOperand *operand)
{
	Instruction *instruction = decoded->instruction;
	ZydisMnemonic mnemonic = decoded->info.mnemonic;
	if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
		instruction->store = x86_64_memory_for(decoded, operand);
		return;
	}
	Operand written = x86_64_operand_for(operand->reg.value);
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
	if ((written.size == 1 ||
	     (written.size == 2 && operand->size == 16 && is_plain_arithmetic(decoded))) &&
	    !(operand->actions & ZYDIS_OPERAND_ACTION_CONDWRITE) && !instruction->implicit)
		instruction->writes[instruction->write_count - 1].size = written.size;
}

bool x86_64_is_special(ZydisRegister name)
{
	return (name >= ZYDIS_REGISTER_AH && name <= ZYDIS_REGISTER_BH) ||
	       x86_64_operand_for(name).reg == OTHER_STATE;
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
		    is_vector(x86_64_operand_for(decoded->operands[i].reg.value).reg))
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

uint64_t x86_64_operation_of(const Decoded *decoded, bool is_on_vectors)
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
		if (is_register && x86_64_is_special(operand->reg.value))
			shape = hash_pair(shape, operand->reg.value << 8 | i);
		if (is_on_vectors)
			shape = hash_pair(shape, operand->size << 8 | operand->type);
		else if (operand->type != ZYDIS_OPERAND_TYPE_IMMEDIATE && !is_shift &&
			 operand->size != info->operand_width)
			shape = hash_pair(shape, operand->size);
	}
	return hash_pair(hash_pair(info->mnemonic, info->attributes & prefixes), shape);
}

void x86_64_describe_generally(Decoded *decoded, InstructionKind kind, Meaning meaning)
{
	Instruction *instruction = decoded->instruction;
	ZydisInstructionCategory category = decoded->info.meta.category;
	bool is_on_vectors = uses_vectors(decoded);
	for (unsigned i = 0; i < decoded->info.operand_count; i++)
		if (decoded->operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_READ)
			x86_64_add_source(decoded, &decoded->operands[i]);
	for (unsigned i = 0; i < decoded->info.operand_count; i++)
		if (decoded->operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
			x86_64_add_destination(decoded, &decoded->operands[i]);
	x86_64_add_flags(decoded);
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

	instruction->operation = x86_64_operation_of(decoded, is_on_vectors);
	instruction->alignment = alignment_of(decoded, is_on_vectors);
	instruction->implicit |= implicit_effects(decoded);
	instruction->may_trap = decoded->info.mnemonic == ZYDIS_MNEMONIC_DIV ||
				decoded->info.mnemonic == ZYDIS_MNEMONIC_IDIV;
	instruction->kind = has_effect(decoded) ? INSTRUCTION_EFFECT : kind;
	instruction->meaning = instruction->kind == kind ? meaning : MEANS_OTHER;
}
