/* The addresses that code names, found by reading it in a line. The image must have a machine. */
#pragma once

#include "analysis/elf/image.h"

typedef enum {
	USE_NONE,
	USE_TRANSFER, /* A call, jump or branch. */
	USE_ACCESS,   /* A load or store. */
	USE_VALUE,    /* The address itself is taken. */
} Use;

typedef struct {
	Use use;
	uint64_t target;
	bool is_doubtful; /* It may be a mere number, or its page may come by another path. */
	bool is_absolute; /* It counts neither from the instruction nor from a known page. */
} Reference;

enum { REFERENCE_PLACE, REFERENCE_IMMEDIATE, REFERENCE_COUNT };

typedef enum { HELD_UNKNOWN, HELD_PAGE, HELD_NUMBER, HELD_LOADED } HeldKind;

typedef struct {
	HeldKind kind;
	uint64_t value; /* Of what is loaded, the place. */
} Held;

/* Start with the image, and all else zero. */
typedef struct {
	const Image *image;
	Held registers[REGISTER_LIMIT];

	/* Of the last step. */
	Instruction instruction;
	Reference references[REFERENCE_COUNT];
	Held operands[MOST_OPERANDS];
} Sweep;

/* Reads one instruction. False when the bytes are none. */
bool sweep_step(Sweep *sweep, const uint8_t *bytes, uint64_t size, uint64_t address);
/* Whether the last instruction did nothing but set the flags by its operands. */
bool sweep_compares(const Sweep *sweep);

/* Where a stub, a veneer or a patched entry leads: a number, or what it loads. */
typedef struct {
	Held destination;
	uint64_t size;
	bool is_indirect;
	bool is_plain; /* It changes no memory, and only registers that no call passes. */
} Lead;

/* `destination` is unknown unless a few instructions end in a jump. */
Lead lead_at(const Image *image, uint64_t address);

/* A set of addresses that is quick to say no. */
typedef struct AddressSet AddressSet;

AddressSet *address_set_new(void);
void address_set_free(AddressSet *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AddressSet, address_set_free)
void address_set_add(AddressSet *set, uint64_t address);
bool address_set_has(const AddressSet *set, uint64_t address);

enum { ADDRESS_FIELD = 4 };

/* Whether an instruction holds an address, or its distance, whole in an ADDRESS_FIELD. */
static inline bool has_address_fields(const Image *image)
{
	return image->file->header.e_machine == EM_X86_64;
}

/* False only if the code names none of the set; calls and jumps count if `with_transfers`. Far
 * cheaper than a sweep. */
bool code_may_name(const Image *image, const uint8_t *bytes, Span code, const AddressSet *set,
		   bool with_transfers);

typedef void SweepVisitor(const Sweep *sweep, void *data);

/* Sweeps the routines that may use one of the set other than by a call or a jump; with NULL, all.
 */
void sweep_users(const Image *image, const AddressSet *set, SweepVisitor *visit, void *data);
/* Sweeps the routines that may have an indirect jump or call of x86-64 with this prefix first. */
void sweep_prefixed_transfers(const Image *image, uint8_t prefix, SweepVisitor *visit, void *data);
