/* The sequences that -instrument adds, each read as the one instruction that it stands for. */
#include <string.h>

#include "analysis/arch/machine.h"

enum { RSP = 4, RDI = 7, WORD = 4, FIELD_MASK = 31 };

static bool take(const uint8_t *bytes, size_t size, size_t *at, const char *wanted, size_t length)
{
	bool is_there = *at <= size && size - *at >= length && !memcmp(bytes + *at, wanted, length);
	*at += is_there ? length : 0;
	return is_there;
}
#define TAKE(text) take(bytes, size, &at, text, sizeof(text) - 1)

/* It saves rax and the flags, increments, and restores. A leaf first steps over its red zone. */
static bool decode_counter(const uint8_t *bytes, size_t size, uint64_t address,
			   Instruction *instruction)
{
	size_t at = 0;
	bool spares_red_zone = TAKE("\x48\x8d\x64\x24\x80");
	if (!TAKE("\x50\xb8\0\0\0\0\x9f\x50\xb8\0\0\0\0\x0f\x90\xc0\xf0\x48\xff\x05"))
		return false;
	at += sizeof(int32_t);
	size_t counter_end = at;
	if (!(TAKE("\x80\xc0\x7f") || TAKE("\x04\x7f")) || !TAKE("\x58\x9e\x58") ||
	    (spares_red_zone && !TAKE("\x48\x8d\xa4\x24\x80\0\0\0")))
		return false;
	*instruction = instruction_at(address, (uint8_t)at);
	int32_t distance = 0;
	memcpy(&distance, bytes + counter_end - sizeof distance, sizeof distance);
	instruction->immediate = (int64_t)(address + counter_end) + distance;
	if (!spares_red_zone)
		instruction->store =
			(Memory){-2 * (int64_t)WHOLE, RSP, NO_REGISTER, .size = 2 * WHOLE};
	return true;
}

/* It pushes rdi, the target and a number, and goes through a handler that pops them. */
static bool decode_counted_transfer(const uint8_t *bytes, size_t size, uint64_t address,
				    Instruction *instruction)
{
	size_t at = 0;
	Instruction fetch, transfer;
	if (!TAKE("\x57"))
		return false;
	bool steps_back = TAKE("\x48\x83\xc4\x08") || TAKE("\x48\x8d\x64\x24\x08");
	if (!x86_64_machine.decode(bytes + at, size - at, address + at, &fetch) ||
	    fetch.writes[0].reg != RDI || fetch.reads[0].size != WHOLE ||
	    (fetch.kind != INSTRUCTION_COPY && fetch.kind != INSTRUCTION_LOAD))
		return false;
	at += fetch.length;
	if (steps_back ? !TAKE("\x48\x83\xec\x08") && !TAKE("\x48\x8d\x64\x24\xf8")
		       : fetch.load.base == RSP)
		return false;
	if (!TAKE("\x57\x48\xc7\xc7"))
		return false;
	at += sizeof(int32_t);
	if (!TAKE("\x57") ||
	    !x86_64_machine.decode(bytes + at, size - at, address + at, &transfer) ||
	    (transfer.kind != INSTRUCTION_CALL && transfer.kind != INSTRUCTION_JUMP) ||
	    transfer.read_count)
		return false;

	*instruction = instruction_at(address, (uint8_t)(at + transfer.length));
	instruction->kind = transfer.kind;
	instruction->immediate = (int64_t)transfer.target;
	instruction->is_thunk = true;
	instruction->load = fetch.load;
	if (transfer.kind == INSTRUCTION_JUMP)
		instruction->store =
			(Memory){-3 * (int64_t)WHOLE, RSP, NO_REGISTER, .size = 3 * WHOLE};
	instruction_read(instruction, fetch.reads[0].reg, WHOLE);
	return true;
}

bool x86_64_decode_counting(const uint8_t *bytes, size_t size, uint64_t address,
			    Instruction *instruction)
{
	return decode_counter(bytes, size, address, instruction) ||
	       decode_counted_transfer(bytes, size, address, instruction);
}

static uint32_t word_at(const uint8_t *bytes, size_t size, size_t index)
{
	uint32_t word = 0;
	if ((index + 1) * WORD <= size)
		memcpy(&word, bytes + index * WORD, WORD);
	return word;
}

typedef struct {
	uint32_t bits, mask;
} Pattern;

static bool has_words(const uint8_t *bytes, size_t size, const Pattern *patterns, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if ((word_at(bytes, size, i) & patterns[i].mask) != patterns[i].bits)
			return false;
	return true;
}

/* clang-format off */
#define PUSH_PAIR {0xa9bf07e0, ~0U}         /* stp x0, x1, [sp, #-16]! */
#define POP_PAIR  {0xa8c107e0, ~0U}         /* ldp x0, x1, [sp], #16 */
#define PAGE      {0x90000000, 0x9f00001f}  /* adrp x0, ... */
#define OFFSET    {0x91000000, 0xffc003ff}  /* add x0, x0, ... */
#define INSERT    {0xf2800001, 0xff80001f}  /* movk x1, ... */
/* clang-format on */

/* Of the PAGE and the OFFSET that start at a word. */
static int64_t address_built(const uint8_t *bytes, uint64_t address, size_t index)
{
	Instruction page, sum;
	aarch64_machine.decode(bytes + index * WORD, WORD, address + index * WORD, &page);
	aarch64_machine.decode(bytes + (index + 1) * WORD, WORD, address, &sum);
	return page.immediate + sum.load.displacement;
}

bool aarch64_decode_counting(const uint8_t *bytes, size_t size, uint64_t address,
			     Instruction *instruction)
{
	static const Pattern counter[] = {PUSH_PAIR,	     PAGE,    OFFSET, {0xd2800021, ~0U},
					  {0xf821001f, ~0U}, POP_PAIR};
	static const Pattern transfer[] = {PUSH_PAIR, {0xaa0003e0, 0xffe0ffff},
					   INSERT,    INSERT,
					   INSERT,    INSERT,
					   PUSH_PAIR, PAGE,
					   OFFSET,    {0xd61f0000, 0xffdfffff}};
	if (has_words(bytes, size, counter, G_N_ELEMENTS(counter))) {
		*instruction = instruction_at(address, G_N_ELEMENTS(counter) * WORD);
		instruction->immediate = address_built(bytes, address, 1);
		return true;
	}
	if (!has_words(bytes, size, transfer, G_N_ELEMENTS(transfer)))
		return false;

	uint32_t target = word_at(bytes, size, 1) >> 16 & FIELD_MASK;
	uint32_t direct = word_at(bytes, size, G_N_ELEMENTS(transfer) - 1) | target << 5;
	aarch64_machine.decode((const uint8_t *)&direct, WORD, address, instruction);
	instruction->length = G_N_ELEMENTS(transfer) * WORD;
	instruction->immediate = address_built(bytes, address, G_N_ELEMENTS(transfer) - 3);
	instruction->is_thunk = true;
	return true;
}
