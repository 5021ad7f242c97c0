/*
 * AArch64, by its fields. BOLT keeps an instruction's word unless it holds an address, so all
 * others are named by that word, and only their registers matter. Capstone prints them.
 */
#include <capstone/capstone.h>
#include <string.h>

#include "analysis/arch/aarch64/decode.h"
#include "support/hash.h"

static Role role(unsigned reg)
{
	if ((reg >= FIRST_SAVED && reg <= FP) || (reg >= VECTORS + 8 && reg < VECTORS + 16))
		return ROLE_SAVED;
	if (reg == IP0 || reg == IP1 || reg == FLAGS)
		return ROLE_SCRATCH;
	return reg == SP ? ROLE_STACK : ROLE_VOLATILE;
}

static uint8_t register_of_dwarf(unsigned number)
{
	enum { FIRST_VECTOR = 64 };
	if (number >= FIRST_VECTOR && number < FIRST_VECTOR + 32)
		return (uint8_t)(VECTORS + number - FIRST_VECTOR);
	return number <= SP ? (uint8_t)number : NO_REGISTER;
}

static const char *register_name(unsigned reg)
{
	if (reg == SP || reg >= FLAGS)
		return reg == SP ? "sp" : reg == FLAGS ? "the flags" : "the system state";
	g_autofree char *name = g_strdup_printf("%c%u", reg < SP ? 'x' : 'v', reg % 32);
	return g_intern_string(name);
}

static void describe_relative(uint32_t word, Instruction *instruction)
{
	enum { PAGE_SIZE = 4096 };
	int64_t distance = signed_field(word, 5, 19) * 4 + field(word, 29, 2);
	write_general(instruction, rd(word), WHOLE);
	if (word >> 31) {
		instruction->kind = INSTRUCTION_PAGE;
		instruction->immediate = (int64_t)(instruction->address / PAGE_SIZE * PAGE_SIZE +
						   (uint64_t)distance * PAGE_SIZE);
		return;
	}
	instruction->kind = INSTRUCTION_ADDRESS;
	instruction->load.displacement = (int64_t)(instruction->address + (uint64_t)distance);
	instruction->load.is_relative = true;
}

static void describe_sum(uint32_t word, Instruction *instruction)
{
	int64_t amount = (int64_t)field(word, 10, 12) << 12 * field(word, 22, 1);
	if (field(word, 29, 1)) {
		instruction_read(instruction, rn(word), width_of(word));
		write_general(instruction, rd(word), width_of(word));
		instruction_write(instruction, FLAGS, WHOLE);
		return;
	}
	instruction->kind = INSTRUCTION_ADDRESS;
	instruction->load.base = rn(word);
	instruction->load.displacement = field(word, 30, 1) ? -amount : amount;
	instruction_write(instruction, rd(word), width_of(word));
}

static void describe_wide_move(uint32_t word, Instruction *instruction)
{
	enum { INVERTS = 0, KEEPS = 3 };
	unsigned shift = 16 * field(word, 21, 2);
	uint64_t bits = field(word, 5, 16);
	write_general(instruction, rd(word), width_of(word));
	if (field(word, 29, 2) == KEEPS) {
		instruction->kind = INSTRUCTION_INSERT;
		instruction->immediate = (int64_t)bits;
		instruction->shift = (uint8_t)shift;
		read_general(instruction, rd(word), WHOLE);
		return;
	}
	instruction->kind = INSTRUCTION_COPY;
	instruction->immediate =
		(int64_t)(field(word, 29, 2) == INVERTS ? ~(bits << shift) : bits << shift);
	instruction_read(instruction, OPERAND_IMMEDIATE, width_of(word));
}

static void describe_with_immediate(uint32_t word, Instruction *instruction)
{
	enum { SUM = 2, TAGGED_SUM, LOGIC, WIDE_MOVE, BIT_FIELD, EXTRACT };
	unsigned group = field(word, 23, 3), variant = field(word, 29, 2);
	if (group < SUM) {
		describe_relative(word, instruction);
	} else if (group == SUM) {
		describe_sum(word, instruction);
	} else if (group == WIDE_MOVE) {
		describe_wide_move(word, instruction);
	} else if (group == TAGGED_SUM || (group == LOGIC && variant != 3)) {
		instruction_read(instruction,
				 group == LOGIC && rn(word) == ZERO_REGISTER ? OPERAND_IMMEDIATE
									     : rn(word),
				 WHOLE);
		instruction_write(instruction, rd(word), width_of(word));
	} else {
		read_general(instruction, rn(word), width_of(word));
		if (group == EXTRACT || (group == BIT_FIELD && variant == 1))
			read_general(instruction, group == EXTRACT ? rm(word) : rd(word),
				     width_of(word));
		write_general(instruction, rd(word), width_of(word));
		if (group == LOGIC)
			instruction_write(instruction, FLAGS, WHOLE);
	}
}

static void describe_with_registers(uint32_t word, Instruction *instruction)
{
	bool is_move = (word & 0x7fe0ffe0) == 0x2a0003e0;
	bool is_extended_sum = (word & 0x1f200000) == 0x0b200000;
	bool has_one_source = (word & 0x5fe00000) == 0x5ac00000;
	bool is_conditional_compare = (word & 0x1fe00000) == 0x1a400000;
	bool reads_flags = (word & 0x1f000000) == 0x1a000000 && field(word, 21, 3) != 6;
	bool is_logic = field(word, 24, 5) == 0x0a;
	bool sets_flags = is_logic ? field(word, 29, 2) == 3 : field(word, 29, 1);
	if (is_move) {
		instruction->kind = INSTRUCTION_COPY;
		read_general(instruction, rm(word), width_of(word));
		write_general(instruction, rd(word), width_of(word));
		return;
	}

	if ((word & 0x1fe00000) == 0x1a000000 &&
	    field(word, 10, 6)) { /* rmif, setf and later ones. */
		aarch64_describe_unknown(instruction);
		return;
	}
	/* Pointer authentication may take the stack pointer as its modifier. */
	if ((word & 0xffff0000) == 0xdac10000 || (word & 0xffe0fc00) == 0x9ac03000) {
		instruction_read(instruction, SP, WHOLE);
		instruction->may_trap = true;
	}

	(is_extended_sum ? instruction_read : read_general)(instruction, rn(word), WHOLE);
	if (!is_conditional_compare || !field(word, 11, 1))
		read_general(instruction, has_one_source ? rd(word) : rm(word), WHOLE);
	if (field(word, 24, 5) == 0x1b)
		read_general(instruction, ra(word), WHOLE);
	if (reads_flags)
		instruction_read(instruction, FLAGS, WHOLE);

	if (is_extended_sum && !sets_flags)
		instruction_write(instruction, rd(word), width_of(word));
	else if (!is_conditional_compare)
		write_general(instruction, rd(word), width_of(word));
	if (sets_flags)
		instruction_write(instruction, FLAGS, WHOLE);
}

/* Reading or rewriting more than it does only asks more of the two sides. */
static void describe_floating(uint32_t word, Instruction *instruction)
{
	bool converts = (word & 0x5f20fc00) == 0x1e200000 || (word & 0x5f200000) == 0x1e000000;
	bool copies = (word & 0x9fe08400) == 0x0e000400;
	bool compares = (word & 0x5f203c00) == 0x1e202000;
	bool is_conditional = (word & 0x5f200400) == 0x1e200400;
	unsigned conversion = field(word, 16, 3);
	bool to_general = converts ? conversion != 2 && conversion != 3 && conversion != 7
				   : copies &&
					     (field(word, 11, 4) == 5 || field(word, 11, 4) == 7) &&
					     !field(word, 29, 1);
	bool is_table_lookup = (word & 0xbf208c00) == 0x0e000000;

	for (unsigned i = 0; i <= (is_table_lookup ? field(word, 13, 2) : 0); i++)
		instruction_read(instruction, VECTORS + (rn(word) + i) % 32, WHOLE);
	instruction_read(instruction, VECTORS + rm(word), WHOLE);
	instruction_read(instruction,
			 VECTORS + (field(word, 24, 5) == 0x1f ? ra(word) : rm(word) % 16), WHOLE);
	instruction_read(instruction, VECTORS + rd(word), WHOLE);
	if ((converts || copies) && !to_general)
		read_general(instruction, rn(word), WHOLE);
	if (is_conditional)
		instruction_read(instruction, FLAGS, WHOLE);
	instruction_read(instruction, OTHER_STATE, WHOLE); /* For the mode of rounding. */

	if ((word & 0xfffffc00) == 0x1e7e0000) /* fjcvtzs */
		instruction_write(instruction, FLAGS, WHOLE);
	if (to_general)
		write_general(instruction, rd(word), WHOLE);
	else if (compares || (is_conditional && !field(word, 11, 1)))
		instruction_write(instruction, FLAGS, WHOLE);
	else
		instruction_write(instruction, VECTORS + rd(word), WHOLE);
	instruction_write_part(instruction, OTHER_STATE); /* The accrued exceptions. */
}

static void describe_hint(uint32_t word, Instruction *instruction)
{
	enum {
		NOP = 0,
		STRIP = 7,
		FIRST_ON_IP1 = 8,
		FIRST_BARRIER = 16,
		FIRST_SIGN = 24,
		FIRST_AUTHENTICATE = 28,
		FIRST_LANDING = 32,
		LAST_LANDING = 38
	};
	unsigned hint = field(word, 5, 7);
	bool is_landing = hint >= FIRST_LANDING && hint <= LAST_LANDING;
	instruction->toggles_signing = hint >= FIRST_SIGN && hint < FIRST_LANDING;
	if (is_landing)
		instruction->landing = (uint8_t)field(word, 6, 2);
	else if (hint > FIRST_SIGN && hint < FIRST_AUTHENTICATE && hint % 2)
		instruction->landing = LANDS_CALL;

	if (hint == NOP || is_landing) {
		instruction->kind = INSTRUCTION_NOTHING;
	} else if (instruction->toggles_signing || hint == STRIP) {
		instruction_read(instruction, LR, WHOLE);
		if (instruction->toggles_signing && hint % 2)
			instruction_read(instruction, SP, WHOLE);
		instruction_write(instruction, LR, WHOLE);
	} else if (hint >= FIRST_ON_IP1 && hint < FIRST_BARRIER) {
		instruction_read(instruction, IP0, WHOLE);
		instruction_read(instruction, IP1, WHOLE);
		instruction_write(instruction, IP1, WHOLE);
	} else {
		instruction->kind = INSTRUCTION_EFFECT;
	}
}

static void describe_branch(uint32_t word, Instruction *instruction)
{
	bool tests_bit = field(word, 25, 6) == 0x1b, tests_flags = field(word, 25, 7) == 0x2a;
	instruction->kind = INSTRUCTION_BRANCH;
	instruction->target =
		instruction->address + (uint64_t)signed_field(word, 5, tests_bit ? 14 : 19) * WORD;
	if (!tests_flags) {
		instruction->operation = hash_pair(word & (tests_bit ? 0xfef80000 : 0xfe000000), 0);
		instruction->is_inverted = field(word, 24, 1);
		read_general(instruction, rd(word), width_of(word));
	} else if (field(word, 1, 3) == 7) { /* "Always". */
		instruction->kind = INSTRUCTION_JUMP;
	} else {
		instruction->operation = hash_pair(field(word, 1, 3), 1);
		instruction->is_inverted = word & 1;
		instruction_read(instruction, FLAGS, WHOLE);
	}
}

static void describe_indirect(uint32_t word, Instruction *instruction)
{
	enum { JUMPS, CALLS, RETURNS };
	unsigned variant = field(word, 21, 3);
	bool authenticates = field(word, 11, 1);
	instruction->operation = authenticates ? word : 0;
	if (variant == RETURNS && (authenticates || rn(word) == LR)) {
		instruction->kind = INSTRUCTION_RETURN;
		instruction->toggles_signing = authenticates;
		return;
	}
	instruction->kind = variant == CALLS ? INSTRUCTION_CALL : INSTRUCTION_JUMP;
	instruction->is_untracked = variant == RETURNS;
	read_general(instruction, rn(word), WHOLE);
	if (authenticates && field(word, 24, 1))
		instruction_read(instruction, rd(word), WHOLE);
}

static void describe_system(uint32_t word, Instruction *instruction)
{
	enum { THREAD_POINTER = 0x5e82 };
	instruction->kind = INSTRUCTION_EFFECT;
	if (field(word, 24, 8) == 0xd4) { /* A system call, or a trap that goes on. */
		instruction->implicit = READS_UNSAVED;
		instruction_write_part(instruction, 0);
		return;
	}
	if (field(word, 22, 10) != 0x354) {
		aarch64_describe_unknown(instruction);
		return;
	}

	bool is_barrier = (word & 0xfffff000) == 0xd5033000, is_read = field(word, 21, 1);
	if (!is_barrier && field(word, 5, 16) != (THREAD_POINTER | 0x8000)) {
		/* Those that hold the flags, or the modes of floating point or of the vectors. */
		bool is_state = field(word, 12, 4) == 4;
		instruction_read(instruction, is_state ? FLAGS : OTHER_STATE, WHOLE);
		if (is_state && !is_read) {
			instruction_write_part(instruction, FLAGS);
			instruction_write_part(instruction, OTHER_STATE);
		}
	}
	if (is_read)
		write_general(instruction, rd(word), WHOLE);
	else
		read_general(instruction, rd(word), WHOLE);
}

static void describe_control(uint32_t word, Instruction *instruction)
{
	enum { DEBUG_TRAP = 0xf000 }; /* A debugger goes on after it. */
	if (field(word, 26, 5) == 5) {
		instruction->kind = word >> 31 ? INSTRUCTION_CALL : INSTRUCTION_JUMP;
		instruction->target =
			instruction->address + (uint64_t)signed_field(word, 0, 26) * WORD;
		instruction->operation = 0;
	} else if (field(word, 26, 5) == 0x0d || field(word, 25, 7) == 0x2a) {
		describe_branch(word, instruction);
	} else if (field(word, 25, 7) == 0x6b) {
		describe_indirect(word, instruction);
	} else if ((word & 0xfffff01f) == 0xd503201f) {
		describe_hint(word, instruction);
	} else if ((word & 0xffe0001f) == 0xd4200000 && field(word, 5, 16) != DEBUG_TRAP) {
		instruction->kind = INSTRUCTION_TRAP;
	} else {
		describe_system(word, instruction);
	}
}

static bool decode(const uint8_t *bytes, size_t size, uint64_t address, Instruction *instruction)
{
	uint32_t word = 0;
	if (size < WORD || address % WORD)
		return false;
	memcpy(&word, bytes, WORD);
	*instruction = instruction_at(address, WORD);
	instruction->kind = INSTRUCTION_COMPUTE;
	instruction->operation = hash_pair(word, 2);

	unsigned group = field(word, 25, 4);
	if (word >> 16 == 0)
		instruction->kind = INSTRUCTION_TRAP;
	else if (group / 2 == 4)
		describe_with_immediate(word, instruction);
	else if (group / 2 == 5)
		describe_control(word, instruction);
	else if ((group & 5) == 4)
		aarch64_describe_access(word, instruction);
	else if (group % 8 == 5)
		describe_with_registers(word, instruction);
	else if (group % 8 == 7)
		describe_floating(word, instruction);
	else
		aarch64_describe_scalable(word, instruction);
	if (instruction->implicit)
		instruction->kind = INSTRUCTION_EFFECT;
	return true;
}

static char *format(const uint8_t *bytes, size_t size, uint64_t address)
{
	static GMutex lock; /* Capstone sets up its tables on first use. */
	g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);
	csh capstone = 0;
	cs_insn *decoded = NULL;
	uint32_t word = 0;
	if (size < WORD || cs_open(CS_ARCH_ARM64, CS_MODE_LITTLE_ENDIAN, &capstone) != CS_ERR_OK)
		return NULL;

	memcpy(&word, bytes, WORD);
	size_t count = cs_disasm(capstone, bytes, WORD, address, 1, &decoded);
	char *text = count ? g_strchomp(g_strconcat(decoded->mnemonic, " ", decoded->op_str, NULL))
			   : g_strdup_printf(".inst 0x%08x", word);
	cs_free(decoded, count);
	cs_close(&capstone);
	return text;
}

const Machine aarch64_machine = {
	.register_count = REGISTER_COUNT,
	.return_code = 0xd65f03c0,
	.return_size = 4,
	.stack_pointer = SP,
	.frame_pointer = FP,
	.link_register = LR,
	/* With the address of a large result in x8, and the static chain in x18. */
	.arguments = 0x1ffU | 1U << 18 | 0xffULL << VECTORS | (RegisterSet)1 << OTHER_STATE,
	.results = 0xffU | 0xffULL << VECTORS | (RegisterSet)1 << OTHER_STATE,
	.first_arguments = {0, 1, 2},
	.vectors = 0xffffffffULL << VECTORS,
	.flags = (RegisterSet)1 << FLAGS,
	.role = role,
	.register_of_dwarf = register_of_dwarf,
	.register_name = register_name,
	.decode = decode,
	.format = format,
	.decode_instrumentation = aarch64_decode_counting,
};
