#include "analysis/code/reader.h"

#include <string.h>

enum { BLOCK_INSTRUCTIONS = 1024, FIRST_CAPACITY = 4096 };

typedef struct {
	uint64_t address;
	const Instruction *instruction;
	unsigned generation;
} Slot;

struct CodeReader {
	const Image *image;
	bool is_instrumented;
	const Region *region; /* Of the last instruction. */

	/* Open addressing. A slot of an older generation is free, so forgetting costs nothing. */
	Slot *slots;
	size_t capacity, count;
	unsigned generation;
	GPtrArray *blocks;
};

CodeReader *code_reader_new(const Image *image, bool is_instrumented)
{
	CodeReader reader = {image,
			     is_instrumented && image->machine->decode_instrumentation,
			     .slots = g_new0(Slot, FIRST_CAPACITY),
			     .capacity = FIRST_CAPACITY,
			     .generation = 1,
			     .blocks = g_ptr_array_new_with_free_func(g_free)};
	return g_memdup2(&reader, sizeof reader);
}

void code_reader_free(CodeReader *reader)
{
	g_free(reader->slots);
	g_ptr_array_unref(reader->blocks);
	g_free(reader);
}

void code_reader_forget(CodeReader *reader)
{
	reader->generation++;
	reader->count = 0;
	/* A table that one large function has spread out would miss the cache from then on. */
	reader->capacity = FIRST_CAPACITY;
}

/* Neighbours stay neighbours, since code is mostly read in order. */
static Slot *slot_for(const CodeReader *reader, uint64_t address)
{
	size_t mask = reader->capacity - 1;
	size_t index = address / 2 + (address / 64 * 0x9e3779b97f4a7c15U >> 40);
	while (reader->slots[index & mask].generation == reader->generation &&
	       reader->slots[index & mask].address != address)
		index++;
	return &reader->slots[index & mask];
}

static void grow(CodeReader *reader)
{
	g_autofree Slot *old = reader->slots;
	size_t old_capacity = reader->capacity;
	reader->capacity *= 2;
	reader->slots = g_new0(Slot, reader->capacity);
	for (size_t i = 0; i < old_capacity; i++)
		if (old[i].generation == reader->generation)
			*slot_for(reader, old[i].address) = old[i];
}

static bool decode(CodeReader *reader, uint64_t address, Instruction *instruction)
{
	if (!reader->region || address - reader->region->address >= reader->region->size)
		reader->region = image_region_at(reader->image, address);
	const Region *region = reader->region;
	if (!region || !region->is_code)
		return false;

	const Machine *machine = reader->image->machine;
	const uint8_t *bytes = region->bytes + (address - region->address);
	size_t size = region->size - (address - region->address);
	return (reader->is_instrumented &&
		machine->decode_instrumentation(bytes, size, address, instruction)) ||
	       machine->decode(bytes, size, address, instruction);
}

const Instruction *code_reader_at(CodeReader *reader, uint64_t address)
{
	Slot *slot = slot_for(reader, address);
	if (slot->generation == reader->generation)
		return slot->instruction;

	if (reader->count / BLOCK_INSTRUCTIONS == reader->blocks->len)
		g_ptr_array_add(reader->blocks, g_new(Instruction, BLOCK_INSTRUCTIONS));
	Instruction *block = reader->blocks->pdata[reader->count / BLOCK_INSTRUCTIONS];
	Instruction *instruction = &block[reader->count++ % BLOCK_INSTRUCTIONS];
	if (!decode(reader, address, instruction))
		instruction = NULL;

	*slot = (Slot){address, instruction, reader->generation};
	if (reader->count > reader->capacity / 4)
		grow(reader);
	return instruction;
}
