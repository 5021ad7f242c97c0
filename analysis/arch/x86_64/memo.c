/* Most instructions have been seen before, and copying one is far faster than decoding it. */
#include <string.h>

#include "analysis/arch/machine.h"
#include "support/memory.h"

enum { LONGEST = 16, MEMO_BITS = 13 };

typedef struct {
	uint8_t bytes[LONGEST];
	Instruction instruction; /* Its length is 0 while the place is free. */
} Memo;

static GPrivate memos_of_thread = G_PRIVATE_INIT(g_free);

/* The bytes before a distance: of a call, a jump or a branch, or of a plain access. Else 0. */
static unsigned opcode_size(const uint8_t *bytes)
{
	if (bytes[0] == 0xe8 || bytes[0] == 0xe9 || bytes[0] == 0xeb || bytes[0] >> 4 == 7)
		return 1;
	if (bytes[0] == 0x0f && bytes[1] >> 4 == 8)
		return 2;
	bool is_move = bytes[1] == 0x8d || bytes[1] == 0x8b;
	return bytes[0] >> 4 == 4 && is_move && (bytes[2] & 0xc7) == 5 ? 3 : 0;
}

/* How many bytes pick its place. What follows a short instruction must not count. */
static unsigned key_size(const uint8_t *bytes)
{
	unsigned rex = bytes[0] >> 4 == 4, opcode = bytes[rex], modrm = bytes[rex + 1];
	if (opcode >> 4 == 5 || opcode == 0xc3 || opcode == 0x90 || opcode == 0x98)
		return rex + 1;
	bool has_only_modrm = (opcode < 0x40 && (opcode & 7) < 4) ||
			      (opcode >= 0x84 && opcode <= 0x8d) || opcode == 0x63 ||
			      opcode == 0xff;
	if (!has_only_modrm)
		return 4;
	static const uint8_t displacements[] = {0, 1, 4, 0};
	return rex + 2 + (modrm < 0xc0 && (modrm & 7) == 4) + displacements[modrm >> 6];
}

static Memo *memo_for(const uint8_t *bytes, unsigned opcode)
{
	static _Thread_local Memo *memos;
	if (!memos)
		g_private_set(&memos_of_thread, memos = written_zeros(sizeof(Memo) << MEMO_BITS));
	uint64_t head = 0;
	memcpy(&head, bytes, sizeof head);
	head <<= 64 - 8 * (opcode ? opcode : key_size(bytes));
	return &memos[(head ^ head >> 32) * 0x9e3779b97f4a7c15U >> (64 - MEMO_BITS)];
}

static bool starts_alike(const uint8_t *a, const uint8_t *b, unsigned length)
{
	unsigned __int128 first = 0, second = 0;
	memcpy(&first, a, LONGEST);
	memcpy(&second, b, LONGEST);
	return !((first ^ second) << 8 * (LONGEST - length));
}

bool x86_64_decode_remembered(const uint8_t *bytes, size_t size, uint64_t address,
			      Instruction *instruction)
{
	if (size < LONGEST)
		return x86_64_decode(bytes, size, address, instruction);
	unsigned opcode = opcode_size(bytes);
	Memo *memo = memo_for(bytes, opcode);
	unsigned length = memo->instruction.length;
	if (length && starts_alike(memo->bytes, bytes, opcode ? opcode : length)) {
		*instruction = memo->instruction;
		instruction->address = address;
		int32_t distance = bytes[opcode] - (bytes[opcode] & 0x80) * 2;
		if (opcode && length - opcode == sizeof distance)
			memcpy(&distance, bytes + opcode, sizeof distance);
		if (opcode && instruction->load.is_relative)
			instruction->load.displacement =
				(int64_t)instruction_end(instruction) + distance;
		else if (opcode)
			instruction->target =
				instruction_end(instruction) + (uint64_t)(int64_t)distance;
		return true;
	}

	if (!x86_64_decode(bytes, size, address, instruction))
		return false;
	bool is_relative =
		instruction->load.is_relative || instruction->store.is_relative ||
		(instruction->kind >= INSTRUCTION_BRANCH && instruction->kind <= INSTRUCTION_CALL &&
		 !instruction_is_indirect(instruction));
	if (opcode || !is_relative) {
		memcpy(memo->bytes, bytes, LONGEST);
		memo->instruction = *instruction;
	}
	return true;
}
