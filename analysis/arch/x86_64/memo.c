/*
 * Most instructions have been seen before, perhaps with another displacement. Copying one is far
 * faster than decoding it.
 */
#include <string.h>

#include "analysis/arch/machine.h"
#include "support/memory.h"

enum { LONGEST = 16, MEMO_BITS = 13, USUAL_LEAD = 4, PUSH = 6, CACHE_LINE = 64 };

typedef unsigned __int128 Bytes;

typedef struct {
	Bytes bytes;		 /* Without the displacement. */
	Instruction instruction; /* Its length is 0 while the place is free. */
} Memo;

/* What follows an opcode. It is a guess: only what the decoder agrees with is remembered. */
enum { BYTE = 1, WORD = 4, IMMEDIATE = 7, MODRM = 8, DISTANCE = 16, KNOWN = 32 };
#define ARITHMETIC(first)                                                                          \
	[(first)...(first) + 3] = KNOWN | MODRM, [(first) + 4] = KNOWN | BYTE,                     \
			     [(first) + 5] = KNOWN | WORD

static const uint8_t first_map[256] = {
	ARITHMETIC(0x00),
	ARITHMETIC(0x08),
	ARITHMETIC(0x10),
	ARITHMETIC(0x18),
	ARITHMETIC(0x20),
	ARITHMETIC(0x28),
	ARITHMETIC(0x30),
	ARITHMETIC(0x38),
	[0x50 ... 0x5f] = KNOWN,
	[0x63] = KNOWN | MODRM,
	[0x69] = KNOWN | MODRM | WORD,
	[0x6b] = KNOWN | MODRM | BYTE,
	[0x70 ... 0x7f] = KNOWN | DISTANCE | BYTE,
	[0x80] = KNOWN | MODRM | BYTE,
	[0x81] = KNOWN | MODRM | WORD,
	[0x83] = KNOWN | MODRM | BYTE,
	[0x84 ... 0x8b] = KNOWN | MODRM,
	[0x8d] = KNOWN | MODRM,
	[0x90 ... 0x99] = KNOWN,
	[0xa8] = KNOWN | BYTE,
	[0xb0 ... 0xb7] = KNOWN | BYTE,
	[0xb8 ... 0xbf] = KNOWN | WORD,
	[0xc0 ... 0xc1] = KNOWN | MODRM | BYTE,
	[0xc3] = KNOWN,
	[0xc6] = KNOWN | MODRM | BYTE,
	[0xc7] = KNOWN | MODRM | WORD,
	[0xc9] = KNOWN,
	[0xd0 ... 0xd3] = KNOWN | MODRM,
	[0xe8 ... 0xe9] = KNOWN | DISTANCE | WORD,
	[0xeb] = KNOWN | DISTANCE | BYTE,
	[0xf6] = KNOWN | MODRM | BYTE,
	[0xf7] = KNOWN | MODRM,
	[0xfe ... 0xff] = KNOWN | MODRM,
};

/* After 0x0f. */
static const uint8_t second_map[256] = {
	[0x10 ... 0x17] = KNOWN | MODRM,
	[0x1f] = KNOWN | MODRM,
	[0x28 ... 0x2f] = KNOWN | MODRM,
	[0x40 ... 0x6f] = KNOWN | MODRM,
	[0x70 ... 0x73] = KNOWN | MODRM | BYTE,
	[0x74 ... 0x76] = KNOWN | MODRM,
	[0x7e ... 0x7f] = KNOWN | MODRM,
	[0x80 ... 0x8f] = KNOWN | DISTANCE | WORD,
	[0x90 ... 0x9f] = KNOWN | MODRM,
	[0xa3] = KNOWN | MODRM,
	[0xaf] = KNOWN | MODRM,
	[0xb6 ... 0xb7] = KNOWN | MODRM,
	[0xbe ... 0xbf] = KNOWN | MODRM,
	[0xd1 ... 0xfe] = KNOWN | MODRM,
};

typedef struct {
	unsigned length;	    /* 0 when it is not known. */
	unsigned field, field_size; /* The displacement, or the distance to the target. */
	bool is_transfer;
} Shape;

static Shape shape_of(const uint8_t *bytes)
{
	static const uint8_t displacement_sizes[] = {0, BYTE, WORD, 0};
	unsigned at = bytes[0] == 0x66 || (bytes[0] | 1) == 0xf3;
	at += bytes[at] >> 4 == 4;
	bool is_escaped = bytes[at] == 0x0f;
	at += is_escaped;
	unsigned opcode = bytes[at++], follows = (is_escaped ? second_map : first_map)[opcode];
	unsigned immediate = follows & IMMEDIATE;
	if (bytes[0] == 0x66 && immediate == WORD)
		immediate /= 2;
	if (!(follows & MODRM))
		return (Shape){follows ? at + immediate : 0, at, follows & DISTANCE ? immediate : 0,
			       follows & DISTANCE};

	unsigned mode = bytes[at] >> 6, operation = bytes[at] >> 3 & 7, base = bytes[at++] & 7;
	if (mode != 3 && base == 4)
		base = bytes[at++] & 7;
	unsigned size = !mode && base == 5 ? WORD : displacement_sizes[mode];
	/* A push of memory has two addresses, and the displacement is of one. */
	bool pushes = opcode == 0xff && operation == PUSH;
	return (Shape){pushes ? 0 : at + size + immediate, at, pushes ? 0 : size, false};
}

static Bytes first_bytes(unsigned count)
{
	return ((Bytes)1 << 8 * count) - 1;
}

static GPrivate memos_of_thread = G_PRIVATE_INIT(g_free);

static Memo *memo_for(Bytes key)
{
	static _Thread_local Memo *memos;
	if (!memos)
		g_private_set(&memos_of_thread, memos = written_zeros(sizeof(Memo) << MEMO_BITS));
	uint64_t folded = (uint64_t)key + (uint64_t)(key >> 64) * 0xff51afd7ed558ccdU;
	return &memos[(folded ^ folded >> 32) * 0x9e3779b97f4a7c15U >> (64 - MEMO_BITS)];
}

static void displace(Memory *memory, int64_t amount, uint64_t end)
{
	if (memory->size || memory->base != NO_REGISTER || memory->index != NO_REGISTER ||
	    memory->is_relative)
		memory->displacement =
			(int64_t)((uint64_t)amount + (memory->is_relative ? end : 0));
}

static void fill_field(Instruction *instruction, Shape shape, const uint8_t *bytes)
{
	int32_t word = 0;
	memcpy(&word, bytes + shape.field, sizeof word);
	int64_t amount = shape.field_size == BYTE ? (word & 0x7f) - (word & 0x80) : word;
	uint64_t end = instruction->address + shape.length;
	if (shape.is_transfer) {
		instruction->target = end + (uint64_t)amount;
	} else {
		displace(&instruction->load, amount, end);
		displace(&instruction->store, amount, end);
	}
}

static bool is_direct(const Instruction *instruction)
{
	return instruction->kind >= INSTRUCTION_BRANCH && instruction->kind <= INSTRUCTION_CALL &&
	       !instruction_is_indirect(instruction);
}

static bool can_be_remembered(const Instruction *instruction, Shape shape)
{
	const Memory *load = &instruction->load, *store = &instruction->store;
	if (!shape.length)
		return !load->is_relative && !store->is_relative && !is_direct(instruction);
	/* The address of an operand with no register and no access is its displacement alone. */
	bool is_number = instruction->kind == INSTRUCTION_ADDRESS && shape.field_size &&
			 load->base == NO_REGISTER && load->index == NO_REGISTER &&
			 !load->is_relative;
	return instruction->length == shape.length && !is_number &&
	       shape.is_transfer == is_direct(instruction);
}

/* All that can be known of an instruction before its memo is read. */
typedef struct {
	Bytes all, fixed;
	Shape shape;
	Memo *memo;
} Lookup;

static inline void look_up(Lookup *lookup, const uint8_t *bytes)
{
	Shape shape = shape_of(bytes);
	Bytes all = 0;
	memcpy(&all, bytes, LONGEST);
	Bytes fixed = all & ~(first_bytes(shape.field_size) << 8 * shape.field);
	*lookup = (Lookup){all, fixed, shape,
			   memo_for(fixed & first_bytes(shape.length ? shape.length : USUAL_LEAD))};
}

bool x86_64_decode_remembered(const uint8_t *bytes, size_t size, uint64_t address,
			      Instruction *instruction)
{
	if (size < LONGEST)
		return x86_64_decode(bytes, size, address, instruction);
	/* The memos do not fit the cache, so the next one is fetched while this one is used. */
	static _Thread_local Lookup ahead;
	if (!ahead.memo || memcmp(&ahead.all, bytes, LONGEST) != 0)
		look_up(&ahead, bytes);
	Shape shape = ahead.shape;
	Bytes fixed = ahead.fixed;
	Memo *memo = ahead.memo;
	if (shape.length && size >= shape.length + LONGEST) {
		look_up(&ahead, bytes + shape.length);
		for (size_t at = 0; at < sizeof(Memo) + CACHE_LINE; at += CACHE_LINE)
			__builtin_prefetch((const char *)ahead.memo + MIN(at, sizeof(Memo) - 1));
	}

	unsigned length = memo->instruction.length;
	if (length && (fixed & first_bytes(length)) == memo->bytes) {
		*instruction = memo->instruction;
		instruction->address = address;
		if (shape.field_size)
			fill_field(instruction, shape, bytes);
		return true;
	}

	if (!x86_64_decode(bytes, size, address, instruction))
		return false;
	if (can_be_remembered(instruction, shape))
		*memo = (Memo){fixed & first_bytes(instruction->length), *instruction};
	return true;
}
