/*
 * All that a machine must supply: its registers' roles, and what an instruction reads, writes and
 * does to the flow. Nothing outside the decoders sees an opcode.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum {
	REGISTER_LIMIT = 66,
	OPERAND_IMMEDIATE = 253,
	OPERAND_LOADED = 254, /* What `load` gives. */
	NO_REGISTER = 255,
	WHOLE = 8, /* The size of a whole register, also of a wider one. */
	MOST_OPERANDS = 10,
};

typedef unsigned __int128 RegisterSet;

/* A shift of 128 bits is slow. */
extern const RegisterSet register_bits[NO_REGISTER + 1];

/* Empty for what is no register. */
static inline RegisterSet register_bit(unsigned reg)
{
	return register_bits[MIN(reg, NO_REGISTER)];
}

/* Removes the lowest of a set that is not empty. */
static inline unsigned register_take(RegisterSet *set)
{
	uint64_t low = (uint64_t)*set;
	unsigned reg = low ? (unsigned)__builtin_ctzll(low)
			   : 64U + (unsigned)__builtin_ctzll((uint64_t)(*set >> 64));
	*set &= *set - 1;
	return reg;
}

/* A read is of the low `size` bytes. A write of 4 clears the rest. */
typedef struct {
	uint8_t reg, size;
	bool keeps; /* A write that may leave the register as it was, but for a `size` of 1 or 2. */
} Operand;

/* base + index * scale + displacement. */
typedef struct {
	int64_t displacement;
	uint8_t base, index, scale;
	uint8_t size;	  /* Bytes accessed, for each register of a pair; 0 when there is none. */
	uint8_t flavor;	  /* Not 0 when a segment or an extension changes the sum. */
	bool is_relative; /* The displacement is an address, computed from the program counter. */
} Memory;

typedef enum {
	INSTRUCTION_NOTHING,
	INSTRUCTION_COPY,    /* writes[0] = reads[0] */
	INSTRUCTION_ADDRESS, /* writes[0] = the address of `load`; further writes are computed. */
	INSTRUCTION_PAGE,    /* writes[0] = the page at `immediate` */
	INSTRUCTION_INSERT,  /* The 16 bits at `shift` of writes[0] = `immediate` */
	INSTRUCTION_LOAD,    /* Each write takes the next `load.size` bytes. */
	INSTRUCTION_STORE,   /* Each read goes to the next `store.size` bytes. */
	INSTRUCTION_COMPUTE, /* The writes, and any store, are a function of the reads. */
	INSTRUCTION_COMPARE, /* The same, and a branch can ask whether the two reads were equal. */
	INSTRUCTION_EFFECT,  /* The same, and it may touch any memory or the system. */
	INSTRUCTION_BRANCH,  /* To `target`, by a function of the reads. */
	INSTRUCTION_JUMP,    /* To `target`; or, if it has reads, to reads[0]. */
	INSTRUCTION_CALL,    /* Likewise. The return address is not among its stores. */
	INSTRUCTION_RETURN,
	INSTRUCTION_TRAP, /* Nothing follows. */
} InstructionKind;

/* The few operations whose result must be understood, and not only be the same on both sides. */
typedef enum {
	MEANS_OTHER,
	MEANS_LOW_COPY,	      /* reads[0], into as many low bytes of a register. */
	MEANS_SUM,	      /* reads[0] + reads[1] */
	MEANS_DIFFERENCE,     /* reads[0] - reads[1] */
	MEANS_CONJUNCTION,    /* reads[0] & reads[1] */
	MEANS_SIGN_EXTENSION, /* Of reads[0]. */
	MEANS_SELECTION, /* reads[0] if a branch on the third and later is taken, else reads[1]. */
	MEANS_MEMORY_COPY, /* To reads[0], from reads[1], of reads[2] bytes. */
} Meaning;

/* What an effect may do beyond its operands. */
enum { READS_UNSAVED = 1, READS_ALL = 2, WRITES_VECTORS = 4, WRITES_ALL = 8 };

enum { LANDS_CALL = 1, LANDS_JUMP = 2 };

/* What the upper part of an address is. */
typedef enum {
	PAGE_ALIGNED,	/* The page that holds it. */
	PAGE_FROM_HERE, /* A whole number of pages from the instruction. */
	PAGE_OR_NUMBER, /* Only a relocation tells it from the upper part of a constant. */
} PageKind;

typedef struct {
	uint64_t address;
	uint64_t operation; /* Equal for instructions that compute one function of their reads. */
	int64_t immediate;
	uint64_t target;
	Memory load, store;

	/* After all else, `reg` becomes what `from` was plus `step`: push, pop, write-back. */
	struct {
		uint8_t reg, from;
		int16_t step;
	} update;

	Operand reads[MOST_OPERANDS], writes[MOST_OPERANDS];
	uint8_t read_count, write_count;
	uint8_t kind; /* InstructionKind */
	uint8_t length;
	uint8_t shift;
	uint8_t page;	  /* PageKind */
	uint8_t spoiled;  /* A register in which a call or a jump leaves an address of its own code.
			   */
	uint8_t meaning;  /* Meaning */
	uint8_t implicit; /* READS_ and WRITES_ bits. */
	uint8_t landing;  /* LANDS_ bits: the indirect transfers that may land here. */
	uint8_t alignment; /* Its access faults unless it is aligned to this; or 0. */
	/* Of a branch on the flags: a bit for each setting of them in which `operation` holds. */
	uint32_t truth_table;

	bool is_inverted;    /* A branch that is taken when `operation` does not hold. */
	bool tests_equality; /* A branch whose `operation` is that the last comparison was equal. */
	bool is_untracked;   /* An indirect transfer that needs no landing. */
	bool is_thunk;	     /* An indirect transfer that goes through code of BOLT's. */
	bool may_trap;	     /* For some operands, as a division does. */
	bool links_otherwise; /* A call that leaves the link register alone, and may move the stack.
			       */
	bool stores_the_same; /* What was there. */
	bool toggles_signing; /* It signs or authenticates the return address. */
} Instruction;

typedef enum {
	ROLE_VOLATILE, /* A call may pass or return something in it, and may change it. */
	ROLE_SAVED,    /* A call keeps it. */
	ROLE_SCRATCH,  /* Nothing crosses a call in it: flags, and what veneers use. */
	ROLE_STACK,
} Role;

typedef struct {
	unsigned register_count;
	uint8_t stack_pointer, frame_pointer;
	uint8_t link_register;	     /* NO_REGISTER where a call pushes its return address... */
	uint8_t return_address_size; /* ...of this many bytes. */
	uint8_t call_opcode;	     /* The first byte of such a call. */
	uint32_t return_code;	     /* A plain return... */
	uint8_t return_size;	     /* ...of this many bytes. */
	bool has_short_tables;	     /* A compiler's jump table may hold addresses of 4 bytes. */
	unsigned red_zone;	     /* Bytes below the stack pointer that signals leave alone. */

	/* Of the standard convention, which code that cannot be read is taken to follow. */
	RegisterSet arguments, results;
	uint8_t first_arguments[3];
	RegisterSet vectors, flags;
	RegisterSet zero_flag; /* Empty unless it is a register of its own. */
	/* The settings of the flags that a difference or a conjunction of integers can leave. */
	uint32_t integer_outcomes;

	Role (*role)(unsigned reg);
	/* NO_REGISTER for one that is not modelled. */
	uint8_t (*register_of_dwarf)(unsigned number);
	const char *(*register_name)(unsigned reg);

	/* Each may be called from any thread. */
	bool (*decode)(const uint8_t *bytes, size_t size, uint64_t address,
		       Instruction *instruction);
	char *(*format)(const uint8_t *bytes, size_t size, uint64_t address);
	/*
	 * Reads a sequence that -instrument adds as what it replaces. `immediate` is then the
	 * address of its counter or its handler, and `store` what it overwrites below the stack
	 * pointer. NULL where none is known.
	 */
	bool (*decode_instrumentation)(const uint8_t *bytes, size_t size, uint64_t address,
				       Instruction *instruction);
} Machine;

extern const Machine x86_64_machine, aarch64_machine, riscv_machine;

/* NULL when there is no decoder for this EM_ number. */
const Machine *machine_for(unsigned number);
#define UNDECODED_REASON "only x86-64, AArch64 and RISC-V code is decoded"

/* For the decoders. */
bool x86_64_decode(const uint8_t *bytes, size_t size, uint64_t address, Instruction *instruction);
bool x86_64_decode_remembered(const uint8_t *bytes, size_t size, uint64_t address,
			      Instruction *instruction);
bool x86_64_decode_counting(const uint8_t *bytes, size_t size, uint64_t address,
			    Instruction *instruction);
bool aarch64_decode_counting(const uint8_t *bytes, size_t size, uint64_t address,
			     Instruction *instruction);

static inline Instruction instruction_at(uint64_t address, uint8_t length)
{
	return (Instruction){.address = address,
			     .length = length,
			     .load = {.base = NO_REGISTER, .index = NO_REGISTER},
			     .store = {.base = NO_REGISTER, .index = NO_REGISTER},
			     .update = {.reg = NO_REGISTER},
			     .spoiled = NO_REGISTER};
}

void instruction_read(Instruction *instruction, uint8_t reg, uint8_t size);
void instruction_write(Instruction *instruction, uint8_t reg, uint8_t size);
void instruction_write_part(Instruction *instruction, uint8_t reg);

RegisterSet machine_registers(const Machine *machine, Role role);
/* Its operands, and the registers of its addresses. Neither has what is `implicit`. */
RegisterSet instruction_reads(const Instruction *instruction);
RegisterSet instruction_writes(const Instruction *instruction);

static inline bool instruction_is_indirect(const Instruction *instruction)
{
	return instruction->read_count &&
	       (instruction->kind == INSTRUCTION_JUMP || instruction->kind == INSTRUCTION_CALL);
}

static inline bool instruction_falls_through(const Instruction *instruction)
{
	return instruction->kind != INSTRUCTION_JUMP && instruction->kind < INSTRUCTION_RETURN;
}

static inline uint64_t instruction_end(const Instruction *instruction)
{
	return instruction->address + instruction->length;
}
