#include "analysis/footprint/blocks.h"

struct Blocks {
	const Image *image;
	GHashTable *by_address;
	Block empty;
};

Blocks *blocks_new(const Image *image)
{
	Blocks *blocks = g_new0(Blocks, 1);
	blocks->image = image;
	blocks->by_address = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
	blocks->empty.kind = INSTRUCTION_TRAP;
	return blocks;
}

void blocks_free(Blocks *blocks)
{
	g_hash_table_unref(blocks->by_address);
	g_free(blocks);
}

static bool ends_its_function(const Block *block)
{
	const Routine *own = block->routine;
	return own && block->address + block->size - own->address >= own->size;
}

static void extend(Block *block, const Image *image)
{
	const Region *region = image_region_at(image, block->address);
	if (!region || !region->is_code || !region->bytes)
		return;

	Instruction next;
	for (uint64_t offset = block->address - region->address;
	     offset < region->size && !ends_its_function(block) &&
	     image->machine->decode(region->bytes + offset, region->size - offset,
				    region->address + offset, &next);
	     offset += next.length) {
		block->last = next.address;
		block->size += next.length;
		block->instructions++;
		if (next.kind >= INSTRUCTION_BRANCH) {
			block->kind = next.kind;
			block->target = next.target;
			block->is_indirect = instruction_is_indirect(&next);
			block->is_inverted = next.is_inverted;
			return;
		}
	}
}

Block *block_at(Blocks *blocks, uint64_t address)
{
	Block *block = g_hash_table_lookup(blocks->by_address, &address);
	if (block)
		return block;

	block = g_new(Block, 1);
	*block = (Block){address, .last = address, .kind = INSTRUCTION_TRAP,
			 .routine = image_routine_at(blocks->image, address)};
	extend(block, blocks->image);
	g_hash_table_add(blocks->by_address, block);
	return block;
}

Block *block_after(Blocks *blocks, Block *block, bool is_taken)
{
	Block **known = &block->successors[is_taken];
	if (*known != NULL)
		return *known;
	if (is_taken)
		*known = block_at(blocks, block->target);
	else if (ends_its_function(block))
		*known = &blocks->empty;
	else
		*known = block_at(blocks, block->address + block->size);
	return *known;
}
