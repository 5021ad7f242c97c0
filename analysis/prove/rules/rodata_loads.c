#include "analysis/prove/rules/rodata_loads.h"

#include <string.h>

bool rodata_load(const Walk *walk, Value address, unsigned size, Value *value)
{
	uint64_t numbers[SIDE_COUNT] = {0};
	if (!walk_is_address(walk, address) || size > WHOLE)
		return false;
	for (Side side = 0; side < SIDE_COUNT; side++) {
		const Image *image = walk_image(walk, side);
		const GElf_Phdr *segment = elf_segment_at(image->file, address.offset);
		const uint8_t *bytes = segment && !(segment->p_flags & PF_W)
					       ? image_bytes(image, address.offset, size)
					       : NULL;
		if (!bytes || image_dynamic_relocation(image, address.offset / WHOLE * WHOLE))
			return false;
		memcpy(&numbers[side], bytes, size);
	}
	*value = value_constant(numbers[SIDE_INPUT]);
	return numbers[SIDE_INPUT] == numbers[SIDE_OUTPUT];
}
