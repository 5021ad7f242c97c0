/* Most instructions have been seen before, and copying one is far faster than decoding it. */
#include <string.h>

#include "analysis/arch/machine.h"

enum { LONGEST = 16, MEMO_BITS = 13 };

typedef struct {
	uint8_t bytes[LONGEST];
	Instruction instruction; /* Its length is 0 while the place is free. */
} Memo;

static GPrivate memos_of_thread = G_PRIVATE_INIT(g_free);

/* Of a plain call, jump or branch, whose distance follows; else 0. */
static unsigned opcode_size(const uint8_t *bytes)
{
	if (bytes[0] == 0xe8 || bytes[0] == 0xe9 || bytes[0] == 0xeb || bytes[0] >> 4 == 7)
		return 1;
	return bytes[0] == 0x0f && bytes[1] >> 4 == 8 ? 2 : 0;
}

static Memo *memo_for(const uint8_t *bytes, unsigned opcode)
{
	Memo *memos = g_private_get(&memos_of_thread);
	if (!memos)
		g_private_set(&memos_of_thread, memos = g_new0(Memo, 1U << MEMO_BITS));
	uint32_t head = 0;
	memcpy(&head, bytes, sizeof head);
	/* A push, a pop and a return are one byte, so what follows them must not count. */
	unsigned counted = bytes[0] >> 4 == 5 || bytes[0] == 0xc3 ? 1 : opcode;
	if (counted)
		head &= (1U << 8 * counted) - 1;
	return &memos[head * 0x9e3779b1U >> (32 - MEMO_BITS)];
}

bool x86_64_decode_remembered(const uint8_t *bytes, size_t size, uint64_t address,
			      Instruction *instruction)
{
	if (size < LONGEST)
		return x86_64_decode(bytes, size, address, instruction);
	unsigned opcode = opcode_size(bytes);
	Memo *memo = memo_for(bytes, opcode);
	unsigned length = memo->instruction.length;
	if (length && !memcmp(memo->bytes, bytes, opcode ? opcode : length)) {
		*instruction = memo->instruction;
		instruction->address = address;
		int32_t distance = bytes[opcode] - (bytes[opcode] & 0x80) * 2;
		if (opcode && length - opcode == sizeof distance)
			memcpy(&distance, bytes + opcode, sizeof distance);
		if (opcode)
			instruction->target =
				instruction_end(instruction) + (uint64_t)(int64_t)distance;
		return true;
	}

	if (!x86_64_decode(bytes, size, address, instruction))
		return false;
	if (opcode ||
	    (instruction->kind < INSTRUCTION_BRANCH && !instruction->load.is_relative &&
	     !instruction->store.is_relative) ||
	    instruction->kind == INSTRUCTION_RETURN) {
		memcpy(memo->bytes, bytes, LONGEST);
		memo->instruction = *instruction;
	}
	return true;
}
