#include "analysis/code/reader.h"

#include <string.h>

#include "analysis/code/retpoline.h"

enum {
	BLOCK_INSTRUCTIONS = 1024,
	FIRST_CAPACITY = 4096,
	LONGEST_PADDING = 1 << 16,
	MOST_JUMPS = 64
};

typedef struct {
	uint64_t address;
	const Instruction *instruction;
	unsigned generation;
} Slot;

struct CodeReader {
	const Image *image;
	const Pairing *pairing; /* NULL unless the image is its output. */
	const Region *region;	/* Of the last instruction. */

	/* Open addressing. A slot of an older generation is free, so forgetting costs nothing. */
	Slot *slots;
	size_t capacity, allocated, count;
	unsigned generation;
	GPtrArray *blocks;
};

CodeReader *code_reader_new(const Image *image)
{
	CodeReader reader = {image,

			     .slots = g_new0(Slot, FIRST_CAPACITY),
			     .capacity = FIRST_CAPACITY,
			     .allocated = FIRST_CAPACITY,
			     .generation = 1,
			     .blocks = g_ptr_array_new_with_free_func(g_free)};
	return g_memdup2(&reader, sizeof reader);
}

CodeReader *code_reader_of_side(const Pairing *pairing, Side side)
{
	CodeReader *reader = code_reader_new(pairing->images[side]);
	reader->pairing = side == SIDE_OUTPUT ? pairing : NULL;
	return reader;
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

static Instruction *instruction_number(const CodeReader *reader, size_t number)
{
	return &((Instruction *)reader->blocks
			 ->pdata[number / BLOCK_INSTRUCTIONS])[number % BLOCK_INSTRUCTIONS];
}

/* One of no length stands for bytes that are none. */
static void fill_slot(const CodeReader *reader, Slot *slot, const Instruction *instruction)
{
	*slot = (Slot){instruction->address, instruction->length ? instruction : NULL,
		       reader->generation};
}

static void grow(CodeReader *reader)
{
	reader->capacity *= 2;
	reader->generation++;
	if (reader->capacity > reader->allocated) {
		reader->slots = g_renew(Slot, reader->slots, reader->capacity);
		memset(reader->slots + reader->allocated, 0,
		       (reader->capacity - reader->allocated) * sizeof(Slot));
		reader->allocated = reader->capacity;
	}
	for (size_t i = 0; i < reader->count; i++)
		fill_slot(reader, slot_for(reader, instruction_number(reader, i)->address),
			  instruction_number(reader, i));
}

/* A counter or a handler of -instrument must be one that BOLT added. */
static bool counts_apart(const Pairing *pairing, const Instruction *counting)
{
	uint64_t address = (uint64_t)counting->immediate;
	const Region *region = image_region_at(pairing->images[SIDE_OUTPUT], address);
	if (counting->kind == INSTRUCTION_NOTHING)
		return region && g_str_equal(region->section->name, ".bolt.instr.counters");
	return region && region->is_code && !pairing_entry(pairing, SIDE_OUTPUT, address);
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
	const Pairing *pairing = reader->pairing;
	if (pairing && pairing->is_instrumented && machine->decode_instrumentation &&
	    machine->decode_instrumentation(bytes, size, address, instruction) &&
	    counts_apart(pairing, instruction))
		return true;
	if (!machine->decode(bytes, size, address, instruction))
		return false;
	/* A thunk starts with a call. */
	uint64_t offset = instruction->target - region->address;
	if (pairing && instruction->target && instruction->kind != INSTRUCTION_BRANCH &&
	    (offset >= region->size || region->bytes[offset] == machine->call_opcode))
		retpoline_read_through(pairing, instruction);
	return true;
}

const Instruction *code_reader_at(CodeReader *reader, uint64_t address)
{
	Slot *slot = slot_for(reader, address);
	if (slot->generation == reader->generation)
		return slot->instruction;

	if (reader->count / BLOCK_INSTRUCTIONS == reader->blocks->len)
		g_ptr_array_add(reader->blocks, g_new(Instruction, BLOCK_INSTRUCTIONS));
	Instruction *instruction = instruction_number(reader, reader->count++);
	if (!decode(reader, address, instruction))
		*instruction = instruction_at(address, 0);
	fill_slot(reader, slot, instruction);
	if (reader->count > reader->capacity / 4)
		grow(reader);
	return instruction->length ? instruction : NULL;
}

static uint64_t skip(CodeReader *reader, uint64_t address, bool follows_jumps)
{
	for (unsigned i = 0; i < (follows_jumps ? MOST_JUMPS : LONGEST_PADDING); i++) {
		const Instruction *instruction = code_reader_at(reader, address);
		if (instruction && instruction->kind == INSTRUCTION_NOTHING &&
		    !instruction->store.size)
			address = instruction_end(instruction);
		else if (instruction && follows_jumps && instruction->kind == INSTRUCTION_JUMP &&
			 !instruction->read_count)
			address = instruction->target;
		else
			break;
	}
	return address;
}

uint64_t code_reader_past_padding(CodeReader *reader, uint64_t address)
{
	return skip(reader, address, false);
}

uint64_t code_reader_past_jumps(CodeReader *reader, uint64_t address)
{
	return skip(reader, address, true);
}
