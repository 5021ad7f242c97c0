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
	MOST_OPERANDS = 8,
};

/* A read is of the low `size` bytes. A write of 4 clears the rest; a part is read and written. */
typedef struct {
	uint8_t reg, size;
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
	INSTRUCTION_EFFECT,  /* The same, and it may read any register and touch any memory. */
	INSTRUCTION_BRANCH,  /* To `target`, by a function of the reads. */
	INSTRUCTION_JUMP,    /* To `target`; or, if it has reads, to reads[0]. */
	INSTRUCTION_CALL,    /* Likewise. The return address is not among its stores. */
	INSTRUCTION_RETURN,
	INSTRUCTION_TRAP, /* Nothing follows. */
} InstructionKind;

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

	bool is_inverted;    /* A branch that is taken when `operation` does not hold. */
	bool tests_equality; /* A branch whose `operation` is that the last comparison was equal. */
	bool is_landing;     /* An indirect branch may land here: endbr64, bti, paciasp. */
	bool needs_alignment; /* Its access faults unless it is aligned to 16 bytes. */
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
	unsigned red_zone;	     /* Bytes below the stack pointer that signals leave alone. */

	Role (*role)(unsigned reg);
	/* NO_REGISTER for one that is not modelled. */
	uint8_t (*register_of_dwarf)(unsigned number);
	const char *(*register_name)(unsigned reg);

	/* Each may be called from any thread. */
	bool (*decode)(const uint8_t *bytes, size_t size, uint64_t address,
		       Instruction *instruction);
	char *(*format)(const uint8_t *bytes, size_t size, uint64_t address);
	/* Reads a sequence that -instrument adds as what it replaces. NULL if none is known. */
	bool (*decode_instrumentation)(const uint8_t *bytes, size_t size, uint64_t address,
				       Instruction *instruction);
} Machine;

extern const Machine x86_64_machine, aarch64_machine;

/* NULL when there is no decoder for this EM_ number. */
const Machine *machine_for(unsigned number);
#define UNDECODED_REASON "only x86-64 and AArch64 code is decoded"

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
			     .update = {.reg = NO_REGISTER}};
}

/* Both leave out a whole register that is there already. */
void instruction_read(Instruction *instruction, uint8_t reg, uint8_t size);
void instruction_write(Instruction *instruction, uint8_t reg, uint8_t size);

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
